;;; The parts of Guile's module system that need nothing from the expander.

(define-syntax define-public
  (syntax-rules ()
    ((_ (name . parameters) body ...) (begin (define (name . parameters) body ...) (export name)))
    ((_ name value) (begin (define name value) (export name)))))

(define-syntax define-private
  (syntax-rules () ((_ . operands) (define . operands))))

(define-syntax %autoload
  (syntax-rules ()
    ((_ module (name ...)) (begin (define-syntax name (%autoloader #'(@ module name))) ...))))

(define (%autoloader reference)
  (lambda (use)
    (syntax-case use ()
      ((_ . operands) (cons reference #'operands))
      (_ reference))))

;; See expand_module_reference() in vm/front/module/module.c.
(define (%deferred-value reference)
  (unless (vector-ref reference 3)
    (let ((name (vector-ref reference 0))
          (symbol (vector-ref reference 1)))
      (%load-module name #t)
      (let ((module ((if (vector-ref reference 2) resolve-module resolve-interface) name)))
        (module-ref module symbol)
        (vector-set! reference 3 (module-variable module symbol)))))
  (variable-ref (vector-ref reference 3)))

(define-syntax export-syntax
  (syntax-rules () ((_ name ...) (export name ...))))

(define-syntax re-export-syntax
  (syntax-rules () ((_ name ...) (re-export name ...))))

(define (symbol-prefix-proc prefix)
  (lambda (symbol) (symbol-append prefix symbol)))

(define (add-to-load-path directory)
  (set! %load-path (cons directory (delete directory %load-path))))

(define (%search-load-path file)
  (%check '%search-load-path 1 file string? "a string")
  (or-map (lambda (directory)
            (or-map (lambda (extension)
                      (let ((path (in-vicinity directory (string-append file extension))))
                        (and (file-exists? path) (not (file-is-directory? path)) path)))
                    %load-extensions))
          (if (absolute-file-name? file) '("") %load-path)))

(define (load-from-path file)
  (%check 'load-from-path 1 file string? "a string")
  (primitive-load (or (%search-load-path file)
                      (%fail 'load-from-path "no such file in %load-path:" file %load-path))))

(define primitive-load-path
  (lambda* (file #:optional (when-absent #t))
    (cond ((or (eq? when-absent #t) (%search-load-path file)) (load-from-path file))
          (else (and when-absent (when-absent))))))

(define (load-in-vicinity directory file)
  (primitive-load (if (absolute-file-name? file) file (in-vicinity directory file))))

(define (%package-data-dir) (dirname (%library-dir)))
(define (%global-site-dir) (in-vicinity (%package-data-dir) "site"))
(define (%site-dir) (in-vicinity (%global-site-dir) (effective-version)))

;; Only what follows from where the modules are, for an installation in the usual layout.
(define %guile-build-info
  (let* ((data (dirname (%package-data-dir)))
         (prefix (dirname data)))
    `((prefix . ,prefix) (datadir . ,data) (pkgdatadir . ,(%package-data-dir))
      (pkglibdir . ,(in-vicinity prefix "lib/guile")) (guileversion . ,(version)))))

;; Scripts add to this beside %load-path. Sonde loads no compiled file, so it never looks there.
(define %load-compiled-path '())

(define current-language (make-parameter 'scheme))

;; Gives the values of the last form.
(define (%evaluate-port port module)
  (%check 'eval-string 2 module module? "a module")
  (parameterize (((%module-parameter) module))
    (let next ((result *unspecified*))
      (let ((form ((if (%guile-program?) %guile:read read) port)))
        (if (eof-object? form)
            (%give-values result)
            (next (%keep-values (primitive-eval form))))))))

(define eval-string
  (lambda* (text #:optional (module (current-module)))
    (%check 'eval-string 1 text string? "a string")
    (%evaluate-port (open-input-string text) module)))

(define (load-compiled file)
  (%fail 'load-compiled "Sonde cannot run the .go files of Guile's compiler; load the source of"
         file))

;; Guile loads modules inside this, and (ice-9 threads) replaces it with one that locks.
(define (call-with-module-autoload-lock thunk)
  (thunk))

;; Nothing is compiled ahead of time, so a symbol need not be the same in every run.
(define (module-gensym . optionals)
  (%let-optionals 'module-gensym 1 optionals ((prefix " mg") (module #f))
    (gensym prefix)))
