"""The evaluator. Each module is plain Python, which Cython compiles with the C types in its `.pxd`.

| module | its job |
|---|---|
| `data` | the values |
| `printer` | values as text, capped |
| `meter` | fuel, and the checks on a procedure's arguments |
| `environment` | global environments |
| `syntax`, `derived`, `expander` | an expression becomes one of core forms only |
| `analyser` | core forms become nodes |
| `machine` | nodes are evaluated |
| `operations` | the plain cases of the commonest procedures, faster and at the same price |

No depth of data, code or recursion becomes depth on the host's stack. None is never a Scheme value.
"""
