"""One module for each area of the dashboard, each with a `blueprint`. The app registers them all."""
