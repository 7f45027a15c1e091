;;; The part of (ice-9 i18n) that Guile has in C.

(define-library (libguile scm_init_i18n)
  (export %global-locale make-locale locale? nl-langinfo locale-string->integer
          locale-string->inexact string-locale<? string-locale>? string-locale-ci<?
          string-locale-ci>? string-locale-ci=? char-locale<? char-locale>? char-locale-ci<?
          char-locale-ci>? char-locale-ci=? string-locale-upcase string-locale-downcase
          string-locale-titlecase char-locale-upcase char-locale-downcase char-locale-titlecase)
  (begin
    (define locale? %i18n:locale?)

    ;; This one stands for whatever `setlocale` last chose.
    (define %global-locale (%i18n:make-locale 0 "C"))

    ;; The locale that is the optional last argument of `who`, at `position`.
    (define (locale-among who position optionals)
      (%let-optionals who position optionals ((locale %global-locale))
        (%check who position locale locale? "a locale")
        (if (eq? locale %global-locale) (%program-locale) locale)))

    (define (make-locale categories name . optionals)
      (%i18n:make-locale (fold (lambda (category mask)
                                 (logior mask (%category-mask 'make-locale category)))
                               0
                               (if (list? categories) categories (list categories)))
                         name
                         (if (null? optionals)
                             (%i18n:make-locale 0 "C")
                             (locale-among 'make-locale 3 optionals))))

    ;;; Case and order.

    (define (change-case text case locale)
      (let ((name (%locale-name locale LC_CTYPE)))
        (%change-case text case (string-take name (or (string-index name #\_) 0)))))

    (define (text-of who position object char-wanted?)
      (cond ((and char-wanted? (char? object)) (string object))
            ((and (not char-wanted?) (string? object)) object)
            (else (%wrong-type who position object (if char-wanted? "a character" "a string")))))

    (define-syntax-rule (define-case string-name char-name case)
      (begin
        (define (string-name text . optionals)
          (change-case (text-of 'string-name 1 text #f) 'case
                       (locale-among 'string-name 2 optionals)))
        (define (char-name char . optionals)
          (let ((changed (change-case (text-of 'char-name 1 char #t) 'case
                                      (locale-among 'char-name 2 optionals))))
            (if (= (string-length changed) 1) (string-ref changed 0) char)))))

    (define-case string-locale-upcase char-locale-upcase upper)
    (define-case string-locale-downcase char-locale-downcase lower)
    (define-case string-locale-titlecase char-locale-titlecase title)

    (define (collate who chars? ignores-case? a b optionals)
      (let ((locale (locale-among who 3 optionals)))
        (define (key position object)
          (let ((text (text-of who position object chars?)))
            (if ignores-case? (string-foldcase (change-case text 'lower locale)) text)))
        (%collate (key 1 a) (key 2 b) locale)))

    (define-syntax-rule (define-order string-name char-name holds? ignores-case?)
      (begin
        (define (string-name a b . optionals)
          (holds? (collate 'string-name #f ignores-case? a b optionals)))
        (define (char-name a b . optionals)
          (holds? (collate 'char-name #t ignores-case? a b optionals)))))

    (define-order string-locale<? char-locale<? negative? #f)
    (define-order string-locale>? char-locale>? positive? #f)
    (define-order string-locale-ci<? char-locale-ci<? negative? #t)
    (define-order string-locale-ci>? char-locale-ci>? positive? #t)
    (define-order string-locale-ci=? char-locale-ci=? zero? #t)

    ;;; Numbers.

    (define (parse who text radix locale)
      (car+cdr (%parse-in-locale (text-of who 1 text #f) radix locale)))

    (define (car+cdr pair)
      (values (car pair) (cdr pair)))

    (define (locale-string->integer text . optionals)
      (parse 'locale-string->integer text (if (pair? optionals) (car optionals) 10)
             (locale-among 'locale-string->integer 3 (if (pair? optionals) (cdr optionals) '()))))

    (define (locale-string->inexact text . optionals)
      (parse 'locale-string->inexact text #f (locale-among 'locale-string->inexact 2 optionals)))

    ;;; Items. Each is a procedure that gives its value in a locale.

    (define (nl-langinfo item . optionals)
      (item (locale-among 'nl-langinfo 2 optionals)))

    (define (as-text bytes locale)
      (let ((port (open-input-bytevector bytes)))
        (set-port-encoding! port (utf8->string (%locale-item locale 'CODESET 0)))
        (%read-all 'nl-langinfo port)))

    ;; The C library gives a small number as one byte, which is 127 or more if there is none.
    (define (as-number bytes locale)
      (let ((number (if (= (bytevector-length bytes) 0) 0 (bytevector-u8-ref bytes 0))))
        (and (< number 127) number)))

    (define (as-flag bytes locale)
      (not (eqv? (as-number bytes locale) 0)))

    (define (as-sign-position bytes locale)
      (vector-ref '#(parenthesize sign-before sign-after sign-before-currency-symbol
                     sign-after-currency-symbol unspecified)
                  (min 5 (or (as-number bytes locale) 5))))

    ;; The sizes of groups of digits. The last repeats for ever, unless a byte ends the grouping.
    (define (as-grouping bytes locale)
      (let gather ((index 0) (sizes '()))
        (cond ((= index (bytevector-length bytes))
               (if (null? sizes)
                   sizes
                   (let ((cycle (list (car sizes))))
                     (set-cdr! cycle cycle)
                     (fold cons cycle (cdr sizes)))))
              ((>= (bytevector-u8-ref bytes index) 127) (reverse sizes))
              (else (gather (+ index 1) (cons (bytevector-u8-ref bytes index) sizes))))))

    (define (item convert name offset)
      (lambda (locale) (convert (%locale-item locale name offset) locale)))

    (define-syntax-rule (define-items convert name ...)
      (begin (export name ...) (define name (item convert 'name 0)) ...))

    (define-syntax-rule (define-series first name ...)
      (begin
        (export first name ...)
        (define-values (first name ...)
          (apply values (map (lambda (offset) (item as-text 'first offset))
                             (iota (length '(first name ...))))))))

    (define-series ABDAY_1 ABDAY_2 ABDAY_3 ABDAY_4 ABDAY_5 ABDAY_6 ABDAY_7)
    (define-series DAY_1 DAY_2 DAY_3 DAY_4 DAY_5 DAY_6 DAY_7)
    (define-series ABMON_1 ABMON_2 ABMON_3 ABMON_4 ABMON_5 ABMON_6 ABMON_7 ABMON_8 ABMON_9 ABMON_10
      ABMON_11 ABMON_12)
    (define-series MON_1 MON_2 MON_3 MON_4 MON_5 MON_6 MON_7 MON_8 MON_9 MON_10 MON_11 MON_12)
    (define-items as-text CODESET AM_STR PM_STR D_T_FMT D_FMT T_FMT T_FMT_AMPM ERA ERA_YEAR
      ERA_D_T_FMT ERA_D_FMT ERA_T_FMT CRNCYSTR INT_CURR_SYMBOL POSITIVE_SIGN NEGATIVE_SIGN
      MON_DECIMAL_POINT MON_THOUSANDS_SEP RADIXCHAR THOUSEP YESEXPR NOEXPR)
    (define-items as-number FRAC_DIGITS INT_FRAC_DIGITS)
    (define-items as-flag P_CS_PRECEDES N_CS_PRECEDES INT_P_CS_PRECEDES INT_N_CS_PRECEDES
      P_SEP_BY_SPACE N_SEP_BY_SPACE INT_P_SEP_BY_SPACE INT_N_SEP_BY_SPACE)
    (define-items as-sign-position P_SIGN_POSN N_SIGN_POSN INT_P_SIGN_POSN INT_N_SIGN_POSN)
    (define-items as-grouping GROUPING MON_GROUPING)))
