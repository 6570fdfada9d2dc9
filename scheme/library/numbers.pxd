from scheme.core.data cimport string
from scheme.core.machine cimport Machine
