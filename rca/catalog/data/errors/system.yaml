# What the operating system and the language runtimes refuse a process.
trouble:
  # A line with no level that has one of these words is an error.
  - '(?i)error|\bfail|fatal|panic|exception|denied|refused|timed? ?out\b|unable to|cannot|can.t |could not|corrupt|exceeded|\balarm|out of memory|no space|too many|no such|not found|invalid|traceback|forbidden|unreachable|오류|에러|실패'

error_kinds:
  - id: disk_full
    title: Disk full
    locus: own
    layer: storage
    set_off_by: 'storage|sizeLimit|volume|retention'
    shared: true
    statement: The disk that {client} writes to is full
    patterns:
      - '(?i)no space left on device|\bENOSPC\b|disk (is )?full|disk quota exceeded|\bEDQUOT\b|not enough (free )?(disk )?space|Errcode: 28|(error|errno)[:=]? 28\b|table \S+ is full|insufficient (disk space|storage)'
    actions:
      - type: verification
        text: See how full its volumes are.
        command: kubectl -n {namespace} exec {pod} -- df -h
      - type: mitigation
        text: Free space on the volume, or enlarge it.

  - id: watches_exhausted
    title: inotify limit reached
    locus: own
    layer: os
    of_node: true
    statement: "{client} cannot watch files, because its node has reached an inotify limit"
    patterns:
      - '(?i)(fsnotify|inotify|file ?watcher).{0,60}(too many open files|no space left|limit|EMFILE|ENOSPC)|ENOSPC: System limit for number of file watchers reached|limit \(\d+\) on the number of inotify'
    actions:
      - type: verification
        text: On {node}, read the limits.
        command: sysctl fs.inotify.max_user_instances fs.inotify.max_user_watches
      - type: mitigation
        text: Raise fs.inotify.max_user_instances or max_user_watches on the node.

  - id: descriptors_exhausted
    title: Too many open files
    locus: own
    layer: os
    set_off_by: 'image|ulimit|nofile|command|args'
    statement: "{client} has run out of file descriptors"
    patterns:
      - '(?i)too many open files|\bE[MN]FILE\b|No file descriptors available'
    actions:
      - type: verification
        text: Read the limits of its main process.
        command: kubectl -n {namespace} exec {pod} -- cat /proc/1/limits
      - type: mitigation
        text: Restart it to release the descriptors, then find the leak or raise the limit.

  - id: threads_exhausted
    title: No more processes or threads
    locus: own
    layer: os
    set_off_by: 'image|pids|thread|worker'
    statement: "{client} cannot start another process or thread: it is at a process limit, or out of memory"
    patterns:
      - '(?i)unable to create (new )?native thread|can.t start new thread|(fork|pthread_create|clone).{0,30}Resource temporarily unavailable|can(no|.)t fork|failed to create new OS thread'
    actions:
      - type: verification
        text: See how the pod is set up.
        command: kubectl -n {namespace} describe pod {pod}
      - type: mitigation
        text: Find what leaks threads or processes, or raise the pod's limit on process ids.

  - id: memory_exhausted
    title: Out of memory
    locus: own
    set_off_by: 'image|memory|heap|Xmx|_OPTS|_OPTIONS|cache'
    statement: "{client} runs out of memory"
    patterns:
      - '(?i)\bOutOfMemory(Error|Exception)|heap out of memory|Java heap space|Reached heap limit|\bMemoryError\b|Allowed memory size of \d+ bytes exhausted|cannot allocate memory|\bENOMEM\b|runtime: out of memory|bad_alloc|NoMemoryError|GC overhead limit|Too small (initial|maximum) heap|Could not reserve enough space'
    actions:
      - type: verification
        text: See how the pod is set up.
        command: kubectl -n {namespace} describe pod {pod}
      - type: mitigation
        text: Give it a larger heap or memory limit, or undo what made it need more.

  - id: filesystem_read_only
    title: Read-only file system
    locus: own
    layer: storage
    set_off_by: 'readOnly|read-only|volume|mount'
    statement: "{client} cannot write, because the file system is read-only"
    patterns:
      - '(?i)read-only file ?system|\bEROFS\b'
    actions:
      - type: verification
        text: See how the pod is set up.
        command: kubectl -n {namespace} describe pod {pod}
      - type: mitigation
        text: Mount a writable volume at that path, or repair the file system that went read-only.

  - id: file_permission_denied
    title: File permission denied
    locus: own
    layer: storage
    generic: true
    set_off_by: 'securityContext|runAs|fsGroup|defaultMode|capabilit|volume|mount|image'
    statement: "{client} has no permission to use a file or folder that it needs"
    patterns:
      - '(?i)permission denied|\bEACCES\b|PermissionError|AccessDeniedException: /|Errcode: 13|operation not permitted|\bEPERM\b|has (invalid permissions|wrong ownership|group or world access)'
    actions:
      - type: verification
        text: Compare the user that it runs as with the owner of the files.
        command: kubectl -n {namespace} get pod {pod} -o jsonpath='{.spec.securityContext}{.spec.containers[*].securityContext}'
      - type: mitigation
        text: Give the files to the user that it runs as, for example with fsGroup, or run it as their owner.

  - id: storage_not_writable
    title: Storage is not writable
    locus: own
    layer: storage
    set_off_by: 'securityContext|runAs|fsGroup|readOnly|volume|mount'
    statement: "The storage of {client} is not writable: it lacks the permission, or the volume is read-only"
    patterns:
      - '(?i)(file|drive|disk) access denied|(drive|disk|directory|folder|path) (\S+ )?is not writ(e)?able|Unable to write to the backend'
    actions:
      - type: verification
        text: Compare the user that it runs as with the owner of the volume's files.
        command: kubectl -n {namespace} describe pod {pod}
      - type: mitigation
        text: Give the files to the user that it runs as, for example with fsGroup, or remount the volume for writing.

  - id: port_not_permitted
    title: Privileged port
    locus: own
    layer: configuration
    set_off_by: 'securityContext|runAs|capabilit|port'
    statement: "{client} has no permission to listen on its port"
    patterns:
      - '(?i)(bind|listen).{0,80}(permission denied|EACCES)|cannot bind socket \(Permission denied'
    actions:
      - type: verification
        text: See how the pod is set up.
        command: kubectl -n {namespace} describe pod {pod}
      - type: mitigation
        text: Listen on a port above 1023, or grant NET_BIND_SERVICE.

  - id: port_taken
    title: Address in use
    locus: own
    layer: configuration
    set_off_by: 'port|container|hostNetwork'
    statement: "{client} cannot listen, because its port is already in use"
    patterns:
      - '(?i)address (is )?(already )?in use|EADDRINUSE|port \d+ (is|was) already in use'
    actions:
      - type: verification
        text: See how the pod is set up.
        command: kubectl -n {namespace} describe pod {pod}
      - type: mitigation
        text: Give one of the two listeners another port.

  - id: io_failure
    title: I/O error
    locus: own
    layer: storage
    statement: The storage under {client} returns I/O errors
    patterns:
      - '(?i)input/output error|\bEIO\b|disk I/O error|stale (NFS )?file handle|transport endpoint is not connected|structure needs cleaning'
    actions:
      - type: verification
        text: On {node}, read what the kernel says of its disks.
        command: dmesg -T --level=err,warn
      - type: mitigation
        text: Repair or remount the volume, or move the pod to healthy storage.

  - id: data_corrupt
    title: Corrupt data
    locus: own
    layer: storage
    set_off_by: 'image'
    statement: The stored data of {client} is corrupt, or of a format that it cannot read
    patterns:
      - '(?i)(file|data|database|page|segment|index|wal|log|table|snapshot|block|aof|rdb)\b.{0,40}\bcorrupt|corrupt(ed)? (file|data|page|segment|index|wal|log|record|header|block|backend)|checksum (mismatch|fail|verification fail|error)|crc mismatch|invalid (checkpoint record|page in block|magic)|could not locate a valid checkpoint|disk image is malformed|file is not a database|Bad file format|Wrong signature trying to load|Can.t handle RDB format|database files are incompatible|marked as crashed|Page expected to be: \d|invalid freelist page|freepages: failed|Unable to restore persistent database'
    actions:
      - type: mitigation
        text: Keep a copy of the data, then repair it or restore it from a backup.

  - id: data_locked
    title: Data locked by another process
    locus: own
    layer: storage
    set_off_by: 'replicas|scaled|strategy'
    statement: "{client} cannot open its data, because another process holds its lock"
    patterns:
      - '(?i)database is locked|SQLITE_BUSY|lock file \S+ already exists|(unable to|could not|can.t|cannot|failed to) (lock|(acquire|obtain|get) .{0,20}lock)|another (process|instance) (is|has)|pid ?file .{0,30}exists'
    actions:
      - type: verification
        text: See how the pod is set up.
        command: kubectl -n {namespace} describe pod {pod}
      - type: mitigation
        text: Stop the other process, or remove the lock if its holder is gone.

  - id: file_missing
    title: File missing
    locus: own
    layer: configuration
    generic: true
    set_off_by: 'image|env|ConfigMap|Secret|args|command|volume'
    statement: A file that {client} needs is missing
    patterns:
      - '(?i)no such file or directory|\bENOENT\b|FileNotFound|NoSuchFileException|TemplateNotFound|MissingTemplate|(file|directory|path) \S* ?(does not exist|not found)|can.t open (config )?file|could not open input file|unable to open (config|database) file'
    actions:
      - type: verification
        text: See how the pod is set up.
        command: kubectl -n {namespace} describe pod {pod}
      - type: mitigation
        text: Put the file back, or correct the path that points to it.

  - id: executable_missing
    title: Command cannot run
    locus: own
    layer: configuration
    set_off_by: 'image|command|args'
    statement: "{client} cannot start, because its command is missing from the image or cannot be run"
    patterns:
      - '(?i)exec: .*(no such file or directory|executable file not found|permission denied)|executable file not found|command not found|\bsh: .*: not found|exec format error|CPU does not support|exec \S+: (no such file|permission denied)|bad interpreter'
    actions:
      - type: verification
        text: See how the pod is set up.
        command: kubectl -n {namespace} describe pod {pod}
      - type: mitigation
        text: Correct the command, or use an image that has it, built for the node's architecture.

  - id: pod_spec_invalid
    title: Pod specification not valid
    locus: own
    layer: configuration
    set_off_by: 'edited|volume|port|env|resources|probe|label'
    statement: The API server refuses the pods of {client}, whose specification is not valid
    patterns:
      - 'Pod "[^"]+" is invalid: '
    actions:
      - type: mitigation
        text: Correct the field that the error names, in the pod template or in the resource from which an operator makes it.

  - id: module_missing
    title: Library missing
    locus: own
    set_off_by: 'image|PATH|command|args'
    statement: "{client} cannot load a module or library that it needs"
    patterns:
      - '(?i)ModuleNotFoundError|No module named|\bImportError\b|Cannot find (module|package)|MODULE_NOT_FOUND|ClassNotFoundException|NoClassDefFoundError|Could not find or load main class|Unable to access jarfile|cannot load such file|\bLoadError\b|error while loading shared libraries|GLIBC_\S+ not found|undefined symbol|symbol not found|NoSuchMethodError|UnsupportedClassVersionError|Class "?\S+"? not found|Failed opening required|could not find driver|No suitable driver|Can.t locate \S+ in @INC'
    actions:
      - type: mitigation
        text: Roll back, and rebuild the image with the dependency.

  - id: setting_missing
    title: Required setting missing
    locus: own
    layer: configuration
    set_off_by: 'image|env|ConfigMap|Secret|args|command|volume'
    statement: A setting that {client} requires is missing from its configuration
    patterns:
      - 'KeyError: .[A-Z][A-Z0-9_]+.|key not found: .[A-Z][A-Z0-9_]+|\b[A-Z][A-Z0-9]*_[A-Z0-9_]+\W{0,2} (is )?(not set|required|missing|not defined|undefined|empty|must be (set|provided))|(?i:(missing|required) (required )?(env(ironment)? ?var\w*|config\w*|setting|option|property)|environment variable.{0,60}(not set|required|missing|not found|undefined)|Could not resolve placeholder|unbound variable|parameter not set|You need to specify one of)'
    actions:
      - type: verification
        text: See how the pod is set up.
        command: kubectl -n {namespace} describe pod {pod}
      - type: mitigation
        text: Set it again.

  - id: setting_invalid
    title: Invalid configuration
    locus: own
    layer: configuration
    set_off_by: 'image|env|ConfigMap|Secret|args|command|volume'
    statement: "{client} cannot parse or does not accept its configuration"
    patterns:
      - '(?i)(config\w*|settings?|\.(ya?ml|toml|ini|conf|cfg|properties)\b|\w+file:\d).{0,100}(invalid|pars\w* (error|fail)|(not|to|error) pars|syntax|unknown|unexpected|unrecogni|malformed|unmarshal|not valid|bad )|(invalid|bad|unknown|unrecogni[sz]ed|unsupported|illegal) (config\w*|directive|keyword|flag|option|command|variable|setting|log level|VM option|duration|time ?zone)|(error|fail\w*|unable|cannot|could not).{0,20}(pars|load|read|validat)\w* .{0,20}config|errors? (found )?in config|flag provided but not defined|unrecognized arguments|no such option|yaml: (line|unmarshal)|yaml\.\w+\.\w+Error|YAMLException|Psych::SyntaxError|CONFIG FILE ERROR|Invalid command line arguments|Failed to bind properties|No time zone found|parity \d+ should be (less|greater) than|Invalid URL'
    actions:
      - type: verification
        text: See how the pod is set up.
        command: kubectl -n {namespace} describe pod {pod}
      - type: mitigation
        text: Correct the setting that the error names, or undo the change that brought it in.

  - id: data_unparsable
    title: Unparsable value
    locus: own
    generic: true
    set_off_by: 'image|env|ConfigMap|Secret|args|command|volume'
    statement: "{client} cannot parse a value or message that it is given"
    patterns:
      - '(?i)JSON\w*(Error|Exception)|JSON::ParserError|Unexpected (token|end of JSON)|not valid JSON|invalid character .* looking for|cannot unmarshal|invalid literal for|could not convert string|NumberFormatException|strconv\.\w+: parsing|invalid value for|Unicode(De|En)codeError|deserializ|malformed|pars(e|ing) error|(failed|unable) to (parse|decode)|ValidationError|incorrect header check|BadGzipFile'
    actions:
      - type: mitigation
        text: "Find where the value comes from: correct the setting, or remove the message from its queue."

  - id: code_fault
    title: Fault in the code
    locus: own
    generic: true
    set_off_by: 'image|ConfigMap|flag|feature|env'
    statement: "{client} fails on an unhandled exception in its own code"
    patterns:
      - '\bpanic(ked at|:| serving)|runtime error:|nil pointer dereference|NullPointerException|NullReferenceException|\b(Type|Attribute|Name|Key|Index|ZeroDivision|Reference|Range|Syntax|Recursion|Assertion|NoMethod|StackOverflow|UnboundLocal|DivisionByZero|Indentation|Argument|Parse)Error\b|(IndexOutOfBounds|ClassCast|Arithmetic|ConcurrentModification)Exception|undefined (method|function|local variable)|Cannot read propert|is not a function|Call to (a member function|undefined)|Can.t (call method|locate object method|use an undefined)|Undefined subroutine|(?i:segmentation fault|SIGSEGV|core dumped|divi(sion|ded) by zero|concurrent map)'
    actions:
      - type: mitigation
        text: Roll back to the last version that worked.

  - id: pool_exhausted
    title: Connection pool exhausted
    locus: own
    set_off_by: 'pool|image|worker|max|thread'
    statement: The connection or worker pool of {client} is exhausted
    patterns:
      - '(?i)QueuePool limit|pool (is )?(exhausted|full|timeout)|PoolTimeout|Connection is not available, request timed out|timeout (acquiring|waiting for) .{0,20}connection|could not obtain a connection from the pool|waiting for .{0,20}pool|Queue limit reached|reached (pm\.)?max_children|worker_connections are not enough|MaxRequestWorkers|RejectedExecutionException|queue (is )?full'
    actions:
      - type: mitigation
        text: Find what holds the connections, or enlarge the pool.

  - id: ports_exhausted
    title: No local ports
    locus: own
    layer: os
    set_off_by: 'image|bind|listen|keep.?alive'
    statement: "{client} has no free local port or address to connect from"
    patterns:
      - '(?i)cannot assign requested address|EADDRNOTAVAIL'
    actions:
      - type: verification
        text: See how the pod is set up.
        command: kubectl -n {namespace} describe pod {pod}
      - type: mitigation
        text: Reuse connections, or correct the address that it binds to.

  - id: unspecified
    title: Error with no reason given
    locus: own
    says_why: false
    generic: true
    statement: "{client} fails, and does not log why"
    patterns:
      - '(?i)^(\W|\d|/\S*|\w+=\S*|\b(request|response|failed|failure|fail|errored|error|err|internal|server|http|status|exit(ed)? (with )?code|handler|handling|processing|unhandled|unexpected|exception|completed|occurred|something|went|wrong|an|a|on|in|for|with|while|get|post|put|delete|patch|ms|exit|exiting|exited|aborting|fatal|startup|start|application|to)\b)*$'
      - 'Back-off restarting failed container'
