;;; The part of SRFI 1 that takes lists as sets. Whenever two elements are compared, the one from
;;; the earlier argument, or from earlier in the list, comes first. None changes its arguments.

(define-library (srfi 1 sets)
  (export delete-duplicates delete-duplicates! lset-adjoin lset-diff+intersection
          lset-diff+intersection! lset-difference lset-difference! lset-intersection
          lset-intersection! lset-union lset-union! lset-xor lset-xor! lset<= lset=)
  (begin
    (define (%flipped same?)
      (lambda (left right) (same? right left)))

    (define (%check-sets who same? lists)
      (%check-procedure who 1 same?)
      (%check-each who 2 lists list? "a list"))

    (define (%adjoin same? set elements)
      (let ((flipped (%flipped same?)))
        (fold (lambda (element set) (if (member element set flipped) set (cons element set)))
              set elements)))

    (define (%inside same? set other)
      (filter (lambda (element) (member element other same?)) set))

    (define (%outside same? set other)
      (filter (lambda (element) (not (member element other same?))) set))

    (define (%distinct who list optionals)
      (%let-optionals who 2 optionals ((same? equal?))
        (%check who 1 list list? "a list")
        (%check-procedure who 2 same?)
        (reverse (%adjoin same? '() list))))

    (define (delete-duplicates list . optionals)
      (%in-frame (%distinct 'delete-duplicates list optionals)))

    (define (delete-duplicates! list . optionals)
      (%in-frame (%distinct 'delete-duplicates! list optionals)))

    (define (lset-adjoin same? list . elements)
      (%check-sets 'lset-adjoin same? (cons list '()))
      (%in-frame (%adjoin same? list elements)))

    ;;; Comparing.

    (define (%subset? same? set other)
      (or (null? set)
          (and (member (car set) other same?) (%subset? same? (cdr set) other))))

    (define (%related? who same? lists both-ways?)
      (%check-sets who same? lists)
      (%all-neighbours? (left right lists)
        (or (eq? left right)
            (and (%subset? same? left right)
                 (or (not both-ways?) (%subset? (%flipped same?) right left))))))

    (define (lset<= same? . lists) (%in-frame (%related? 'lset<= same? lists #f)))
    (define (lset= same? . lists) (%in-frame (%related? 'lset= same? lists #t)))

    ;;; Combining.

    (define (%union same? set other)
      (if (or (null? set) (eq? set other)) other (%adjoin same? set other)))

    (define (%xor same? set other)
      (if (null? other)
          set
          (%reverse-onto (%outside same? set other) (%outside (%flipped same?) other set))))

    (define (%combine who combine same? lists)
      (%check-sets who same? lists)
      (reduce (lambda (other set) (combine same? set other)) '() lists))

    (define (lset-union same? . lists) (%in-frame (%combine 'lset-union %union same? lists)))
    (define (lset-union! same? . lists) (%in-frame (%combine 'lset-union! %union same? lists)))
    (define (lset-xor same? . lists) (%in-frame (%combine 'lset-xor %xor same? lists)))
    (define (lset-xor! same? . lists) (%in-frame (%combine 'lset-xor! %xor same? lists)))

    (define (lset-intersection same? list . others)
      (%in-frame (%combine 'lset-intersection %inside same? (cons list others))))

    (define (lset-intersection! same? list . others)
      (%in-frame (%combine 'lset-intersection! %inside same? (cons list others))))

    (define (lset-difference same? list . others)
      (%in-frame (%combine 'lset-difference %outside same? (cons list others))))

    (define (lset-difference! same? list . others)
      (%in-frame (%combine 'lset-difference! %outside same? (cons list others))))

    (define (%separate who same? list others)
      (%check-sets who same? (cons list others))
      (let ((all (apply append others)))
        (values (%outside same? list all) (%inside same? list all))))

    (define (lset-diff+intersection same? list . others)
      (%in-frame (%separate 'lset-diff+intersection same? list others)))

    (define (lset-diff+intersection! same? list . others)
      (%in-frame (%separate 'lset-diff+intersection! same? list others)))))
