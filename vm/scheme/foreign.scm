;;; The Scheme half of the foreign interface; the rest is in vm/builtins/foreign/.

(define %foreign:%null-pointer (%foreign:make-pointer 0))

(define (%call-back serial procedure arguments)
  (%end-callback serial (%keep-values (%apply-values procedure arguments))))

(define-syntax %foreign:define-wrapped-pointer-type
  (syntax-rules ()
    ((_ type predicate wrap unwrap print)
     (begin
       (define type (make-record-type 'type '(pointer) print))
       (define predicate (%record-predicate type 'predicate))
       (define wrap (%pointer-wrapper 'wrap (%record-constructor type 'wrap '(pointer))))
       (define unwrap (%record-accessor type 'unwrap 'pointer))))))

;; A constructor that gives one record for each address, for as long as that record lives.
(define (%pointer-wrapper who make)
  (let ((records (make-weak-value-hash-table)))
    (lambda (pointer)
      (%check who 1 pointer %foreign:pointer? "a pointer")
      (let ((address (%foreign:pointer-address pointer)))
        (or (hashv-ref records address)
            (let ((record (make pointer)))
              (hashv-set! records address record)
              record))))))

;;; Finding libraries.

;; A parameter for the directories in an environment variable, which has colons between them.
(define (%search-path-parameter variable)
  (let ((text (or (get-environment-variable variable) "")))
    (make-parameter (string-tokenize text (char-set-complement (char-set #\:))))))

(define %foreign:guile-extensions-path (%search-path-parameter "GUILE_EXTENSIONS_PATH"))
(define %foreign:ltdl-library-path (%search-path-parameter "LTDL_LIBRARY_PATH"))
(define %foreign:guile-system-extensions-path
  (%search-path-parameter "GUILE_SYSTEM_EXTENSIONS_PATH"))

(define (%default-library-path ltdl?)
  (append (%foreign:guile-extensions-path)
          (if ltdl? (%foreign:ltdl-library-path) '())
          (%foreign:guile-system-extensions-path)))

;; A name such as libm.so.6 has its extension already.
(define (%library-file-names name extensions)
  (if (or (null? extensions)
          (or-map (lambda (ending) (string-contains name ending)) extensions))
      (list name)
      (map (lambda (ending) (string-append name ending)) extensions)))

;; The first of the files that exists; otherwise what the system's loader is to look for, or #f.
(define (%find-library name extensions directories system?)
  (define names (%library-file-names name extensions))
  (define (existing file)
    (and (file-exists? file) file))
  (define (inside directory)
    (or-map (lambda (name) (existing (string-append directory "/" name))) names))
  (if (string-index name #\/)
      (or (or-map existing names) (existing name) (car names))
      (or (or-map inside directories) (and system? (car names)))))

(define (%list-of-strings? object)
  (%list-of? string? object))

(define (%foreign:load-foreign-library . arguments)
  (define who 'load-foreign-library)
  (define named? (odd? (length arguments)))
  (define name (and named? (car arguments)))
  (%let-keywords who (if named? (cdr arguments) arguments)
      ((extensions #:extensions '(".so"))
       (ltdl? #:search-ltdl-library-path? #t)
       (given-path #:search-path #f)
       (search-system-paths? #:search-system-paths? #t)
       (lazy? #:lazy? #t)
       (global? #:global? #f)
       (ignored #:rename-on-cygwin? #t))
    (define search-path (or given-path (%default-library-path ltdl?)))
    (when name
      (%check who 1 name string? "a string or #f"))
    (%check who 0 extensions %list-of-strings? "a list of strings for #:extensions")
    (%check who 0 search-path %list-of-strings? "a list of strings for #:search-path")
    (let ((file (and name
                     (or (%find-library name extensions search-path search-system-paths?)
                         (%fail who (string-append "no library " name " in") search-path)))))
      (%loader-result who (%open-library file lazy? global?)))))

(define (%loader-result who result)
  (if (string? result) (%fail who result) result))

;; The name that a library's file has on Cygwin.
(define (%foreign:lib->cyg path)
  (let ((start (and path (+ (or (string-index-right path #\/) -1) 1))))
    (if (and path (string-prefix? "lib" path 0 3 start))
        (string-replace path "cyg" start (+ start 3))
        path)))

;;; Finding symbols.

(define (%look-up-symbol who library library-position name)
  (%check who (- 3 library-position) name string? "a string")
  (let ((library (if (or (not library) (string? library))
                     (%foreign:load-foreign-library library)
                     library)))
    (%check who library-position library %foreign:foreign-library? "a library, its name or #f")
    (%loader-result who (%library-symbol library name))))

(define (%foreign:foreign-library-pointer library name)
  (%look-up-symbol 'foreign-library-pointer library 1 name))

(define (%foreign:foreign-library-function library name . options)
  (%let-keywords 'foreign-library-function options
      ((return-type #:return-type %void-type)
       (arg-types #:arg-types '())
       (return-errno? #:return-errno? #f))
    (%foreign:pointer->procedure return-type
                                 (%look-up-symbol 'foreign-library-function library 1 name)
                                 arg-types
                                 #:return-errno? (and return-errno? #t))))

(define %void-type 0)

;;; The older interface, which is in Guile's core.

(define dynamic-link
  (case-lambda
    (() (%foreign:load-foreign-library))
    ((name) (%foreign:load-foreign-library name))))

(define (dynamic-object? object)
  (%foreign:foreign-library? object))

(define (dynamic-unlink library)
  (%check 'dynamic-unlink 1 library dynamic-object? "a library"))

(define (dynamic-func name library)
  (%look-up-symbol 'dynamic-func library 2 name))

(define (dynamic-pointer name library)
  (%look-up-symbol 'dynamic-pointer library 2 name))

(define (dynamic-call function library)
  (let ((pointer (if (%foreign:pointer? function)
                     function
                     (%look-up-symbol 'dynamic-call library 2 function))))
    ((%foreign:pointer->procedure %void-type pointer '()))))
