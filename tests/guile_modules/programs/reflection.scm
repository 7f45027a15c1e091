(use-modules (zoo animals) (zoo shop))

(define (show . values) (write values) (newline))
(define (names module)
  (sort (module-map (lambda (name variable) (symbol->string name)) module) string<?))
(define-syntax-rule (fails? form) (catch #t (lambda () form #f) (lambda arguments #t)))
(define here (current-module))
(define animals (resolve-module '(zoo animals)))

;; Variables.
(define box (make-variable 1))
(variable-set! box 2)
(show (variable? box) (variable? 1) (variable-ref box) (variable-bound? (make-undefined-variable)))
(variable-unset! box)
(show (variable-bound? box) (fails? (variable-ref box)))
(show (eq? (module-variable here 'lion) (module-variable animals 'lion))
      (module-local-variable here 'lion) (module-variable here 'keeper)
      (eq? (module-variable here 'car) (module-variable animals 'car)))
(define (read-lion) lion)
(read-lion)
(module-set! animals 'lion 'sleeps)
(count-up!)
(show (read-lion) (variable-ref (module-variable here 'counted)) (fails? (module-set! here 'no 1)))

;; Interfaces.
(show (sound) (names (resolve-interface '(zoo animals))) (names (resolve-module '(zoo shop))))
(show (names (resolve-interface '(zoo animals) #:select '(lion (cat . kitten)) #:prefix 'a:))
      (names (resolve-interface '(zoo shop) #:hide '(sound)))
      (fails? (resolve-interface '(zoo shop) #:select '(lion)))
      (fails? (resolve-interface '(zoo absent))))
(show (map module-name (module-uses (resolve-module '(zoo shop))))
      (module-name (module-import-interface here 'price))
      (module-kind animals) (module-kind (module-public-interface animals))
      (module-filename animals) (module? animals) (module? 'animals))
(show (resolve-module '(zoo nowhere) #:ensure #f)
      (module-public-interface (resolve-module '(zoo nowhere)))
      (fails? (eval '(use-modules (zoo nowhere)) here)))
(show (eq? animals (nested-ref-module (resolve-module '() #f) '(zoo animals)))
      (nested-ref (resolve-module '(zoo)) '(animals keeper)))

(nested-define! (resolve-module '(zoo)) '(animals seal) 'barks)
(nested-set! (resolve-module '(zoo)) '(animals seal) 'claps)
(show (module-ref animals 'seal) (try-load-module '(zoo absent) #f))

;; New modules.
(define bare (make-module))
(show (module-defined? bare 'car) (module-public-interface bare))
(module-use! bare (resolve-interface '(guile) #:select '(+)))
(module-define! bare 'x 40)
(show (eval '(+ x 2) bare) (module-bound? bare 'x) (module-locally-bound? bare '+))
(module-remove! bare 'x)
(module-add! bare 'beast (module-variable animals 'tiger))
(show (module-defined? bare 'x) (eval 'beast bare) (names bare))

(define inner (make-fresh-user-module))
(module-use! inner here)
(define defined-later 'later)
(show (eval '(list defined-later lion) inner) (module-variable inner 'nothing))

(define made (define-module* '(zoo made) #:imports '(((zoo shop) #:select (price)))
                             #:exports '(total) #:re-exports '(price)))
(eval '(define total (* 2 price)) made)
(show (names (resolve-interface '(zoo made))))
(eval '(define extra 1) made)
(module-export! made '((extra . bonus)))
(show (module-ref (resolve-interface '(zoo made)) 'bonus))

(module-define! the-root-module 'everywhere 'core)
(show (eval 'everywhere (make-fresh-user-module)) (eval 'everywhere animals))

;; Macros as values.
(module-define! inner 'again (module-ref animals 'twice))
(module-define! inner 'provided (module-ref here 'if))
(show (macro? (module-ref here 'twice)) (macro? car) (eval '(again (provided #f 1 2)) inner))

;; The current module.
(show (eq? (eval '(current-module) inner) inner)
      (save-module-excursion
       (lambda ()
         (set-current-module animals)
         (primitive-eval 'keeper)))
      (fails? (resolve-module '(zoo broken)))
      (fails? (load "zoo/broken.scm"))
      (eq? (current-module) here))
(eval '(define-module (zoo elsewhere)) here)
(show (eq? (current-module) here))
(set-current-module animals)
(define visitor keeper)
(set-current-module (resolve-module '(guile-user)))
(show (defined? 'visitor) (@@ (zoo animals) visitor))

;; Imports that wait.
(when (defined? 'show)
  (use-modules (zoo guide)))
(show (tour) (fails? (extinct)))

;; A macro's free variable that its module lacks is the user's.
(use-modules (srfi srfi-35))
(show (condition-message (condition (&serious) (&message (message "both")))))

(define-module (versioned) #:version (1 2) #:use-module (ice-9 q) #:use-module (ice-9 q))
(define-module (guile-user))
(show (module-version (resolve-module '(versioned))) (module-version animals)
      (map module-name (module-uses (resolve-module '(versioned))))
      (map (lambda (reference) (version-matches? reference '(1 2)))
           '(() (1) (2) (1 (>= 3)) ((or 0 1) (not 3)) (or (2) (1 2)) (1 2 3))))
