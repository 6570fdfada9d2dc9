"""Names that entrants know from other Schemes and that are left out here, with what to do instead."""

_REASONS = {
    "threads, clocks and files do not exist here; to limit a simulation, use (run fuel expr env)": """
        thread thread? thread-wait thread-send thread-receive thread-running? thread-dead? thread-suspend
        kill-thread break-thread current-thread make-thread thread-start! thread-join! thread-sleep!
        thread-terminate! sleep sync sync/timeout alarm-evt make-channel channel-get channel-put
        channel-try-get make-semaphore semaphore-wait semaphore-post future touch engine engine-run
        make-custodian custodian-shutdown-all call-with-limits with-limits make-evaluator
        current-milliseconds current-inexact-milliseconds current-process-milliseconds current-seconds
        current-gc-milliseconds current-second current-jiffy jiffies-per-second current-time current-date
        runtime real-time cpu-time time time-apply
        open-input-file open-output-file call-with-input-file call-with-output-file with-input-from-file
        with-output-to-file file-exists? delete-file file->string directory-list current-directory load
        read read-line current-input-port system subprocess tcp-connect getenv exit""",
    "pairs and strings cannot be changed here; build new ones, and keep them with set!": """
        set-car! set-cdr! list-set! string-set! string-fill! mcons set-mcar! set-mcdr! box set-box! unbox""",
    "errors and continuations cannot be caught here; (run fuel expr env) returns an error as a value": """
        with-handlers guard raise with-exception-handler dynamic-wind call/cc call/ec let/cc let/ec
        call-with-current-continuation""",
    "there are no vectors, hash tables, records or multiple values here; use lists": """
        vector make-vector vector-ref vector-set! list->vector hash make-hash hash-ref hash-set! hash-set
        struct define-struct define-record-type values call-with-values let-values define-values""",
    "there are no macros, patterns or modules here": """
        define-syntax define-syntax-rule let-syntax syntax-rules define-macro match require provide import""",
}
_REASON_OF = {name: reason for reason, names in _REASONS.items() for name in names.split()}


def why_unbound(name: str) -> str:
    return _REASON_OF.get(name, "unbound name")


def is_left_out(name: str) -> bool:
    return name in _REASON_OF
