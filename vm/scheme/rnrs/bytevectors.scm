;;; The syntax of (rnrs bytevectors); its procedures are in vm/builtins/data/bytevectors_r6rs.c.

(define-syntax %rnrs:endianness
  (syntax-rules (big little)
    ((_ big) 'big)
    ((_ little) 'little)
    ((_ other) (syntax-error "endianness: expected big or little, got" other))))
