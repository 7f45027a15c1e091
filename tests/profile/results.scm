;;; Each view's rows as data agree with the totals, in a live profile and in one read from a file.
;modes default off
(use-modules (sonde profile))
(load "programs/modes.scm")

(define (say . items) (write items) (newline))
(define (sum rows name) (apply + (map (by name) rows)))
(define (work) (with-zone 'busy (split 20000)) (hoard 20000))

(define live (sampled 100 work))
(define path (string-append (getenv "TMPDIR") "/work.sonde"))
(save-profile live path)
(define loaded (load-profile path))

(for-each (lambda (profile)
            (define samples (field 'samples (profile-totals profile)))
            (say (map (lambda (rows) (= samples (sum (rows profile) 'samples)))
                      (list profile-rows profile-callers profile-lines profile-activity
                            profile-zones profile-opcodes profile-stacks profile-samples))))
          (list live loaded))
;=> ((#t #t #t #t #t #t #t #t))
;=> ((#t #t #t #t #t #t #t #t))

(say (equal? (profile-rows live) (profile-rows loaded))
     (equal? (profile-allocations live) (profile-allocations loaded))
     (map (lambda (name) (field name (profile-totals loaded))) '(mode damage))) ;=> (#t #t (cpu #f))

(define (heaviest rows) (car (sort rows (lambda (a b) (> (field 'self a) (field 'self b))))))
(define spin-row (car (profile-callers loaded #:only 'spin)))
(say (field 'name spin-row)
     (and (memq (field 'name (car (field 'callers spin-row))) '(sixty thirty)) #t))
;=> (spin #t)
(say (map (by 'name) (list-head (field 'stack (heaviest (profile-stacks loaded #:only 'spin))) 1))
     (field 'name (car (profile-allocations loaded)))
     (map (by 'zone) (profile-zones loaded #:only 'spin))) ;=> ((spin) hoard (busy))

(define (adds-up? row) (= (field 'samples row) (sum (field 'instructions row) 'samples)))
(say (and-map adds-up? (profile-units loaded))
     (adds-up? (car (profile-bytecode loaded #:only 'spin))))
;=> (#t #t)

(define found (profile-query loaded '(procedures (procedure "spin"))))
(say (map (by 'procedure) found) (= (sum found 'samples) (field 'samples spin-row))) ;=> ((spin) #t)

(say (string-null? (call-with-output-string
                    (lambda (port) (profile-diff live loaded #:port port)))))
;=> (#f)
(guard (e ((file-error? e) (say 'refused))) (load-profile "results.scm"))     ;=> (refused)

(define page (string-append (getenv "TMPDIR") "/work.html"))
(save-profile-page live page)
(say (string-downcase (call-with-input-file page read-line))) ;=> ("<!doctype html>")

(define (tree-samples rows)
  (apply + (map (lambda (row) (+ (field 'samples row) (tree-samples (field 'callees row)))) rows)))
(say (= (tree-samples (profile-tree live)) (field 'samples (profile-totals live))))  ;=> (#t)
