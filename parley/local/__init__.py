"""The local cluster: its folder, its servers, and the processes that it keeps alive."""
