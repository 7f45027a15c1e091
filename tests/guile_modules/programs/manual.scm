(use-modules (texinfo) (texinfo plain-text) (texinfo html) (texinfo serialize) (texinfo indexing)
             (texinfo string-utils) (sxml simple))
(set-port-encoding! (current-output-port) "UTF-8")
(define (show object)
  (write object)
  (newline))

(define manual
  (call-with-input-string "\\input texinfo
@settitle Kettles
@node Top
@chapter Boiling water
@cindex boiling
A @dfn{kettle} heats @var{water} until it boils, which at the height of the sea takes rather
longer than anyone watching it would like@dots{} See @uref{https://example.org/thé, the shop}.

@itemize @bullet
@item Fill it.
@item Call @code{(boil @var{kettle})}.
@end itemize

@deffn {Scheme Procedure} boil kettle [minutes]
Returns @samp{hot}.
@end deffn

@table @code
@item cold
Not yet.
@end table

@example
(boil @{k@}) @result{} hot
@end example
@bye
" texi->stexi))
(show manual)
(display (stexi->plain-text manual))
(sxml->xml (stexi->shtml manual))
(newline)
(display (stexi->texi manual))
(show (stexi-extract-index manual "kettles" '()))
(show (texi-fragment->stexi "@emph{One} line."))
(show (list (expand-tabs "a\tb" 4) (center-string "tea" 9) (collapse-repeated-chars "a   b")
            (string->wrapped-lines "one two three four five" #:line-width 10)))
(show (catch #t (lambda () (texi-fragment->stexi "@nonsense{x}")) (lambda (key . details) key)))
