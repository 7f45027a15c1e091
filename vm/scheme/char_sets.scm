;;; Character sets: SRFI 14.
;;;
;;; A set holds a vector of bounds, as vm/builtins/text/char_sets.c describes, with no surrogate inside
;;; them. The vector is never changed: the procedures whose names end in ! give their set a new one.

(define %char-set (%make-record-type 'char-set '(bounds)))
(define %make-char-set (%record-constructor %char-set '%make-char-set '(bounds)))
(define %char-set-bounds (%record-accessor %char-set '%char-set-bounds 'bounds))
(define %set-char-set-bounds! (%record-modifier %char-set '%set-char-set-bounds! 'bounds))
(define char-set? (%record-predicate %char-set 'char-set?))

;; The bounds of an argument.
(define-syntax %bounds
  (syntax-rules ()
    ((_ who position set)
     (if (char-set? set)
         (%char-set-bounds set)
         (%wrong-type who position set "a character set")))))

(define (%replace-bounds! set bounds)
  (%set-char-set-bounds! set bounds)
  set)

;;; Algebra.

(define (%bounds-union left right) (%bounds-combine #b1110 left right))
(define (%bounds-intersection left right) (%bounds-combine #b1000 left right))
(define (%bounds-difference left right) (%bounds-combine #b0010 left right))
(define (%bounds-xor left right) (%bounds-combine #b0110 left right))

(define %all-bounds '#(0 #xD800 #xE000 #x110000))

;; `sets` are the arguments of `who` from `position` on.
(define (%fold-bounds who position combine seed sets)
  (do ((rest sets (cdr rest))
       (position position (+ position 1))
       (result seed (combine result (%bounds who position (car rest)))))
      ((null? rest) result)))

(define (%combine-sets who combine set others)
  (%fold-bounds who 2 combine (%bounds who 1 set) others))

(define (char-set-union . sets)
  (%make-char-set (%fold-bounds 'char-set-union 1 %bounds-union '#() sets)))

(define (char-set-intersection . sets)
  (%make-char-set (%fold-bounds 'char-set-intersection 1 %bounds-intersection %all-bounds sets)))

(define (char-set-xor . sets)
  (%make-char-set (%fold-bounds 'char-set-xor 1 %bounds-xor '#() sets)))

(define (char-set-difference set . others)
  (%make-char-set (%combine-sets 'char-set-difference %bounds-difference set others)))

(define (char-set-complement set)
  (%make-char-set (%bounds-difference %all-bounds (%bounds 'char-set-complement 1 set))))

(define (char-set-union! set . others)
  (%replace-bounds! set (%combine-sets 'char-set-union! %bounds-union set others)))

(define (char-set-intersection! set . others)
  (%replace-bounds! set (%combine-sets 'char-set-intersection! %bounds-intersection set others)))

(define (char-set-xor! set . others)
  (%replace-bounds! set (%combine-sets 'char-set-xor! %bounds-xor set others)))

(define (char-set-difference! set . others)
  (%replace-bounds! set (%combine-sets 'char-set-difference! %bounds-difference set others)))

(define (char-set-complement! set)
  (%replace-bounds! set (%bounds-difference %all-bounds (%bounds 'char-set-complement! 1 set))))

(define (char-set-diff+intersection set . others)
  (let* ((all (%bounds 'char-set-diff+intersection 1 set))
         (outside (%combine-sets 'char-set-diff+intersection %bounds-difference set others)))
    (values (%make-char-set outside) (%make-char-set (%bounds-difference all outside)))))

(define (char-set-diff+intersection! set second . others)
  (let* ((who 'char-set-diff+intersection!)
         (all (%bounds who 1 set))
         (outside (%combine-sets who %bounds-difference set (cons second others))))
    (values (%replace-bounds! set outside)
            (%replace-bounds! second (%bounds-difference all outside)))))

;; `chars` are the arguments of `who` from `position` on.
(define (%chars->bounds who position chars)
  (%check-each who position chars char? "a character")
  (%string->bounds (list->string chars)))

(define-syntax %char-set-editor
  (syntax-rules ()
    ((_ who combine deliver)
     (lambda (set . chars)
       (deliver set (combine (%bounds who 1 set) (%chars->bounds who 2 chars)))))))

(define (%new-set original bounds)
  (%make-char-set bounds))

(define char-set-adjoin (%char-set-editor 'char-set-adjoin %bounds-union %new-set))
(define char-set-adjoin! (%char-set-editor 'char-set-adjoin! %bounds-union %replace-bounds!))
(define char-set-delete (%char-set-editor 'char-set-delete %bounds-difference %new-set))
(define char-set-delete! (%char-set-editor 'char-set-delete! %bounds-difference %replace-bounds!))

;;; Comparing and asking.

(define (%sets-related? who related? sets)
  (%check-each who 1 sets char-set? "a character set")
  (%all-neighbours? (left right sets)
    (related? (%char-set-bounds left) (%char-set-bounds right))))

(define (char-set= . sets)
  (%sets-related? 'char-set= equal? sets))

(define (char-set<= . sets)
  (%sets-related? 'char-set<= (lambda (left right) (equal? (%bounds-union left right) right)) sets))

(define (char-set-hash set . optionals)
  (%let-optionals 'char-set-hash 2 optionals ((bound 0))
    (%check-count 'char-set-hash 2 bound)
    (let ((code (fold (lambda (next code) (logand (+ (* code 31) next) #xFFFFFFFF))
                      0
                      (vector->list (%bounds 'char-set-hash 1 set)))))
      (if (zero? bound) code (modulo code bound)))))

(define (char-set-contains? set char)
  (let ((bounds (%bounds 'char-set-contains? 1 set)))
    (%check 'char-set-contains? 2 char char? "a character")
    (odd? (%bounds-rank bounds (char->integer char)))))

(define (char-set-size set)
  (let ((bounds (%bounds 'char-set-size 1 set)))
    (do ((index 0 (+ index 2))
         (size 0 (+ size (- (vector-ref bounds (+ index 1)) (vector-ref bounds index)))))
        ((= index (vector-length bounds)) size))))

;;; Cursors. One is the code point of a member, or #f after the last.

;; The lowest member that is at least `code-point`.
(define (%member-from bounds code-point)
  (let ((rank (%bounds-rank bounds code-point)))
    (cond ((odd? rank) code-point)
          ((< rank (vector-length bounds)) (vector-ref bounds rank))
          (else #f))))

(define (%check-cursor who set cursor)
  (let ((bounds (%bounds who 1 set)))
    (unless (and (%count? cursor) (< cursor #x110000) (odd? (%bounds-rank bounds cursor)))
      (%wrong-type who 2 cursor "a cursor at a character of the set"))))

(define (char-set-cursor set)
  (%member-from (%bounds 'char-set-cursor 1 set) 0))

(define (char-set-ref set cursor)
  (%check-cursor 'char-set-ref set cursor)
  (integer->char cursor))

(define (char-set-cursor-next set cursor)
  (%check-cursor 'char-set-cursor-next set cursor)
  (%member-from (%char-set-bounds set) (+ cursor 1)))

(define (end-of-char-set? cursor)
  (when cursor
    (%check 'end-of-char-set? 1 cursor %count? "a cursor"))
  (not cursor))

;;; Iterating, in the order of code points.

(define-syntax %fold-members
  (syntax-rules ()
    ((_ (char set-bounds) (result seed) next)
     (let ((bounds set-bounds))
       (do ((cursor (%member-from bounds 0) (%member-from bounds (+ cursor 1)))
            (result seed (let ((char (integer->char cursor))) next)))
           ((not cursor) result))))))

(define (char-set-fold combine seed set)
  (%check-procedure 'char-set-fold 1 combine)
  (%fold-members (char (%bounds 'char-set-fold 3 set)) (result seed)
    (combine char result)))

(define (char-set-for-each procedure set)
  (%check-procedure 'char-set-for-each 1 procedure)
  (%fold-members (char (%bounds 'char-set-for-each 2 set)) (nothing (if #f #f))
    (begin (procedure char) nothing)))

(define (char-set-count counts? set)
  (%check-procedure 'char-set-count 1 counts?)
  (%fold-members (char (%bounds 'char-set-count 2 set)) (count 0)
    (if (counts? char) (+ count 1) count)))

(define (char-set-map procedure set)
  (%check-procedure 'char-set-map 1 procedure)
  (list->char-set (%fold-members (char (%bounds 'char-set-map 2 set)) (chars '())
                    (cons (%mapped-char 'char-set-map (procedure char)) chars))))

(define (%reversed-members bounds)
  (%fold-members (char bounds) (chars '())
    (cons char chars)))

(define (char-set->list set)
  (reverse (%reversed-members (%bounds 'char-set->list 1 set))))

(define (char-set->string set)
  (reverse-list->string (%reversed-members (%bounds 'char-set->string 1 set))))

;; `join` is `and` or `or`. The last test is a tail call.
(define-syntax %char-set-quantifier
  (syntax-rules ()
    ((_ who join)
     (lambda (test set)
       (%check-procedure who 1 test)
       (let ((bounds (%bounds who 2 set)))
         (let loop ((cursor (%member-from bounds 0)))
           (cond ((not cursor) (join))
                 ((%member-from bounds (+ cursor 1))
                  => (lambda (next) (join (test (integer->char cursor)) (loop next))))
                 (else (test (integer->char cursor))))))))))

(define char-set-every (%char-set-quantifier 'char-set-every and))
(define char-set-any (%char-set-quantifier 'char-set-any or))

;;; Making sets. Most constructors take a base set last: optional, or required and updated.

(define (%with-base who position optionals bounds)
  (%let-optionals who position optionals ((base char-set:empty))
    (%make-char-set (%bounds-union (%bounds who position base) bounds))))

(define (%into-base! who position base bounds)
  (%replace-bounds! base (%bounds-union (%bounds who position base) bounds)))

(define (char-set . chars)
  (%make-char-set (%chars->bounds 'char-set 1 chars)))

(define (char-set-copy set)
  (%make-char-set (%bounds 'char-set-copy 1 set)))

(define (->char-set object)
  (cond ((char-set? object) object)
        ((char? object) (char-set object))
        ((string? object) (string->char-set object))
        (else (%wrong-type '->char-set 1 object "a character, a string or a character set"))))

(define (%list-bounds who chars)
  (unless (%list-of? char? chars)
    (%wrong-type who 1 chars "a list of characters"))
  (%string->bounds (list->string chars)))

(define (list->char-set chars . base)
  (%with-base 'list->char-set 2 base (%list-bounds 'list->char-set chars)))

(define (list->char-set! chars base)
  (%into-base! 'list->char-set! 2 base (%list-bounds 'list->char-set! chars)))

(define (string->char-set string . base)
  (%check 'string->char-set 1 string string? "a string")
  (%with-base 'string->char-set 2 base (%string->bounds string)))

(define (string->char-set! string base)
  (%check 'string->char-set! 1 string string? "a string")
  (%into-base! 'string->char-set! 2 base (%string->bounds string)))

(define (%filtered-bounds who keep? set)
  (%check-procedure who 1 keep?)
  (%string->bounds (reverse-list->string (%fold-members (char (%bounds who 2 set)) (kept '())
                                           (if (keep? char) (cons char kept) kept)))))

(define (char-set-filter keep? set . base)
  (%with-base 'char-set-filter 3 base (%filtered-bounds 'char-set-filter keep? set)))

(define (char-set-filter! keep? set base)
  (%into-base! 'char-set-filter! 3 base (%filtered-bounds 'char-set-filter! keep? set)))

(define (%unfolded-bounds who stop? make-char next seed)
  (%string-unfold who stop? make-char next seed '()
                  (lambda (base chars final) (%string->bounds (list->string chars)))))

(define (char-set-unfold stop? make-char next seed . base)
  (%with-base 'char-set-unfold 5 base
              (%unfolded-bounds 'char-set-unfold stop? make-char next seed)))

(define (char-set-unfold! stop? make-char next seed base)
  (%into-base! 'char-set-unfold! 5 base
               (%unfolded-bounds 'char-set-unfold! stop? make-char next seed)))

(define (%range-bounds who start end strict?)
  (%check-count who 1 start)
  (unless (and (exact-integer? end) (>= end start))
    (%wrong-type who 2 end "an exact integer no lower than the start"))
  (let ((bounds (if (< start (min end #x110000))
                    (%bounds-intersection %all-bounds (vector start (min end #x110000)))
                    '#())))
    (when (and strict? (< start end) (not (equal? bounds (vector start end))))
      (%fail who "not every code point is a character in the range" start end))
    bounds))

(define (ucs-range->char-set start end . optionals)
  (%let-optionals 'ucs-range->char-set 3 optionals ((strict? #f) (base char-set:empty))
    (%with-base 'ucs-range->char-set 4 (list base)
                (%range-bounds 'ucs-range->char-set start end strict?))))

(define (ucs-range->char-set! start end strict? base)
  (%into-base! 'ucs-range->char-set! 4 base
               (%range-bounds 'ucs-range->char-set! start end strict?)))

;;; The standard sets. Like every built-in, each is made when a program first names it.

(define char-set:empty (%make-char-set '#()))
(define char-set:full (%make-char-set %all-bounds))
(define char-set:ascii (%make-char-set '#(0 #x80)))
(define char-set:iso-control (%make-char-set '#(0 #x20 #x7F #xA0)))
(define char-set:hex-digit (%make-char-set (%string->bounds "0123456789abcdefABCDEF")))
(define char-set:lower-case (%make-char-set (%class->bounds 'lower-case)))
(define char-set:upper-case (%make-char-set (%class->bounds 'upper-case)))
(define char-set:title-case (%make-char-set (%class->bounds 'title-case)))
(define char-set:letter (%make-char-set (%class->bounds 'letter)))
(define char-set:digit (%make-char-set (%class->bounds 'digit)))
(define char-set:punctuation (%make-char-set (%class->bounds 'punctuation)))
(define char-set:symbol (%make-char-set (%class->bounds 'symbol)))
(define char-set:designated (%make-char-set (%class->bounds 'designated)))
(define char-set:graphic (%make-char-set (%class->bounds 'graphic)))
(define char-set:whitespace (%make-char-set (%class->bounds 'whitespace)))
(define char-set:blank (char-set-adjoin (%make-char-set (%class->bounds 'space)) #\tab))
(define char-set:letter+digit (char-set-union char-set:letter char-set:digit))
(define char-set:printing (char-set-union char-set:graphic char-set:whitespace))
