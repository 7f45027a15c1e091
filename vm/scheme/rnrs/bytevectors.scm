;;; The syntax of (rnrs bytevectors); its procedures are in vm/builtins/data/bytevectors_r6rs.c.

;; Only the spelling counts, so a program may have variables with these names.
(define-syntax %rnrs:endianness
  (lambda (form)
    (syntax-case form ()
      ((_ name) (memq (syntax->datum #'name) '(big little)) #''name)
      ((_ other) #'(syntax-error "endianness: expected big or little, got" other)))))
