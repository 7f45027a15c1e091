;;; The program's locale, for (ice-9 i18n) and the text of dates; see vm/builtins/guile/locales.c.

(define (%category-mask who category)
  (if (= (%in-range who 1 category 0 12) LC_ALL) #x1FBF (ash 1 category)))

;; A locale that the environment names but the system lacks counts as C.
(define (%locale-of-environment mask base)
  (catch 'system-error
    (lambda () (%i18n:make-locale mask "" base))
    (lambda error (%i18n:make-locale mask "C" base))))

(define %chosen-locale (make-fluid #f))

(define (%program-locale)
  (unless (fluid-ref %chosen-locale)
    (fluid-set! %chosen-locale
                (%locale-of-environment (%category-mask 'setlocale LC_ALL)
                                        (%i18n:make-locale 0 "C"))))
  (fluid-ref %chosen-locale))

;; As in C, it names each category if they differ, in a form that `setlocale` takes back.
(define (%whole-locale-name)
  (let* ((categories `((LC_CTYPE ,LC_CTYPE) (LC_NUMERIC ,LC_NUMERIC) (LC_TIME ,LC_TIME)
                       (LC_COLLATE ,LC_COLLATE) (LC_MONETARY ,LC_MONETARY)
                       (LC_MESSAGES ,LC_MESSAGES) (LC_PAPER ,LC_PAPER) (LC_NAME ,LC_NAME)
                       (LC_ADDRESS ,LC_ADDRESS) (LC_TELEPHONE ,LC_TELEPHONE)
                       (LC_MEASUREMENT ,LC_MEASUREMENT) (LC_IDENTIFICATION ,LC_IDENTIFICATION)))
         (names (map (lambda (entry) (%locale-name (%program-locale) (cadr entry))) categories)))
    (if (apply string=? names)
        (car names)
        (string-join (map (lambda (entry name) (simple-format #f "~A=~A" (car entry) name))
                          categories names)
                     ";"))))

(define (setlocale category . optionals)
  (%let-optionals 'setlocale 2 optionals ((name #f))
    (let ((mask (%category-mask 'setlocale category)))
      (when name
        (%check 'setlocale 2 name string? "a string")
        (fluid-set! %chosen-locale
                    (if (string-null? name)
                        (%locale-of-environment mask (%program-locale))
                        (%i18n:make-locale mask name (%program-locale)))))
      (if (= category LC_ALL) (%whole-locale-name) (%locale-name (%program-locale) category)))))
