;; A weak vector loses an element that nothing else holds, and follows one that moves.
(use-modules ((libguile scm_init_weak_vector_builtins)))
(define kept (list 'kept))
(define weak (weak-vector kept (list 'lost) 3))
(gc)
(write weak) ;=> #w((kept) #f 3)
(newline)
