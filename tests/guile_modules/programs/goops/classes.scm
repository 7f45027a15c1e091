(use-modules (oop goops) (goops show) (srfi srfi-9))

;;; Inheritance.

(define-class <a> () a1 a2)
(define-class <b> () b)
(define-class <c> () c)
(define-class <d> (<a> <b>) d a1)
(define-class <e> (<a> <c>) e c)
(define-class <f> (<d> <e>) f)
(define-class <quantity> (<number>) unit)

(show (names (class-precedence-list <f>)) (names (class-slots <f>)) (names (class-direct-slots <d>))
      (names (class-subclasses <a>)) (names (class-direct-subclasses <a>))
      (names (class-precedence-list <quantity>)) (names (class-precedence-list <extended-accessor>))
      (map (lambda (class) (is-a? (make <d>) class)) (list <a> <c> <d> <f> <object> <top> 5))
      (class (<a> <d>)) (class (<a> <a>)) (class () x x) (class (5))
      (class () (x #:allocation #:elsewhere)) (class () (x #:allocation #:virtual))
      (class () (x #:init-thunk car)))

;;; Slots.

(define count 0)
(define (next!) (set! count (+ count 1)) count)

(define-class <item> ()
  (plain #:getter plain #:setter set-plain!)
  (fixed #:init-value (list 1) #:init-keyword #:fixed #:accessor fixed)
  (fresh #:init-form (next!) #:init-keyword #:fresh #:accessor fresh #:colour 'red)
  (made #:init-thunk next!)
  (shared #:allocation #:class #:init-value 'first #:init-keyword #:shared #:accessor shared)
  (each #:allocation #:each-subclass #:init-form (list 'each) #:accessor each)
  (empty #:allocation #:class)
  (double #:allocation #:virtual #:accessor double #:init-keyword #:double
          #:slot-ref (lambda (item) (* 2 (fresh item)))
          #:slot-set! (lambda (item n) (set! (fresh item) (/ n 2)))))

(define-class <part> (<item>))
(define-class <other> (<item>) (fixed #:init-value 'own))
(define item (make <item> #:fresh 10 #:fresh 20 #:unknown 0))
(define part (make <part> #:double 8))

(show (fresh item) (slot-ref item 'made) (fresh part) (double item) (eq? (fixed item) (fixed part))
      (slot-bound? item 'plain) (plain item) (slot-ref item 'plain) (slot-ref item 'empty)
      (set-plain! item 3) (plain item) (slot-set! item 'plain 4) (slot-bound? item 'plain)
      (shared (make <part> #:shared 'second)) (shared item) (shared (make <item>))
      (set! (each part) 'changed) (each item) (class-slot-ref <part> 'each)
      (class-slot-set! <item> 'shared 'third) (shared part) (class-slot-ref <item> 'empty)
      (class-slot-ref <item> 'plain) (slot-exists? item 'made) (slot-exists? 5 'made)
      (slot-ref item 'absent) (slot-set! item 'absent 1) (slot-ref item "made")
      (fixed (make <other>)) (slot-ref (make <other>) 'fixed) (make <item> #:fixed) (make <item> 1 2)
      (let ((slot (class-slot-definition <part> 'fresh)))
        (list (slot-definition-init-keyword slot) (slot-definition-init-form slot)
              (slot-definition-allocation slot) (eq? (slot-definition-accessor slot) fresh)
              (get-keyword #:colour (slot-definition-options slot))))
      ((slot-init-function <item> 'fixed)) (slot-init-function <item> 'plain))

;;; Copies and equality.

(define-class <box> () (content #:init-keyword #:content #:accessor content))
(define nest (make <box> #:content (make <box> #:content "text")))

(show (eq? (content (shallow-clone nest)) (content nest))
      (eq? (content (deep-clone nest)) (content nest)) (content (content (deep-clone nest)))
      (slot-bound? (shallow-clone (make <box>)) 'content) (equal? nest (shallow-clone nest))
      (equal? (list nest) (list nest)) (struct? nest) (record? nest) (record-type? <box>)
      (map instance? (list nest <box> content 5 car)))

;;; Other values.

(define-record-type point (make-point x) point? (x point-x))

(show (names (map class-of (list 1 (expt 2 100) 1. 1e300 1/2 (make-rectangular 1. 1.) #\a #t '() '(1)
                                 "" 'a #:a #(1) #vu8(1) #f32(1) #*1 (make-array 0 1 1) (if #f #f) car
                                 (lambda () 1) (make-fluid) (make-hash-table) (delay 1)
                                 (make-regexp "a") (current-module) (make-hook) char-set:digit
                                 *random-state* #'a (make-point 1) point <box> content)))
      (eq? (class-of (make-point 1)) (class-of (make-point 2)))
      (map (lambda (class) (is-a? (open-input-string "") class))
           (list <port> <input-port> <output-port> <file-port>)))

;;; Redefinition.

(define-class <old> () (kept #:init-value 1 #:accessor kept) gone #:metaclass <redefinable-class>)
(define-class <heir> (<old>) (own #:init-value 2))
(define-class <stranger> () kept (new #:init-form (list 3)) #:metaclass <redefinable-class>)
(define-method (describe (object <old>)) (list 'kept (kept object)))
(define-method (update-instance-for-different-class (was <object>) (is <old>))
  (display (list 'updated (slot-exists? was 'gone) (slot-ref was 'kept))))

(define original <old>)
(define old (make <old>))
(define heir (make <heir>))
(set! (kept heir) 5)

(define-class <old> ()
  (added #:init-value 'added #:accessor added)
  (kept #:init-value 0 #:accessor kept)
  #:metaclass <redefinable-class>)

(show (eq? original <old>) (added old) (describe old) (slot-exists? old 'gone) (describe heir)
      (added heir) (slot-ref heir 'own) (length (generic-function-methods kept))
      (names (class-direct-subclasses <old>)) (eq? (change-class heir <stranger>) heir)
      (is-a? heir <old>) (slot-ref heir 'kept) (slot-ref heir 'new) (describe heir)
      (change-class nest <stranger>) (change-class old <box>))
