;;; What a Guile program can ask about the system that runs it.

(define *features*
  (list 'record 'defmacro 'values 'array-for-each 'array 'sort 'regex 'inexact 'complex 'random
        'i18n 'current-time 'delay 'char-ready? 'system 'threads 'posix 'i/o-extensions 'fork
        'popen 'EIDs 'socket 'net-db))

(define (provided? feature)
  (and (memq feature *features*) #t))

(define (provide feature)
  (unless (provided? feature)
    (set-cdr! *features* (cons feature (cdr *features*)))))

(define %host-type
  (cond-expand (x86-64 "x86_64-pc-linux-gnu")
               (aarch64 "aarch64-unknown-linux-gnu")
               (else "unknown-unknown-linux-gnu")))

(define-syntax require-extension
  (lambda (form)
    (syntax-case form ()
      ((_ (kind number ...) ...)
       (and-map (lambda (kind) (eq? (syntax->datum kind) 'srfi)) #'(kind ...))
       #'(begin (import (srfi number) ...) ...)))))

;;; Deprecated features. As in Guile, a warning is shown only if the environment asks for details.

(define (include-deprecated-features) #t)

(define-syntax begin-deprecated
  (syntax-rules ()
    ((_ form ...) (begin form ...))))

(define %deprecations-shown (make-hash-table))

(define (issue-deprecation-warning . lines)
  (%check-each 'issue-deprecation-warning 1 lines string? "a string")
  (when (and (equal? (getenv "GUILE_WARN_DEPRECATED") "detailed")
             (not (hash-ref %deprecations-shown lines)))
    (hash-set! %deprecations-shown lines #t)
    (display (string-join lines "\n" 'suffix) (current-warning-port))))
