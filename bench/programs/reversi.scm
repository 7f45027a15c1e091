;;; A game search: two players of Reversi, with different ideas of a good position, play a match
;;; by alpha-beta search.
;=> (-2 -30)

;; A board is ten squares by ten, of which the outer ring is the edge.
(define directions '(-11 -10 -9 -1 1 9 10 11))

(define squares
  (let loop ((place 88) (places '()))
    (cond ((< place 11) places)
          ((<= 1 (remainder place 10) 8) (loop (- place 1) (cons place places)))
          (else (loop (- place 1) places)))))

(define (opening-board)
  (let ((board (make-vector 100 'edge)))
    (for-each (lambda (place)
                (vector-set! board place (case place
                                           ((45 54) 'black)
                                           ((44 55) 'white)
                                           (else 'empty))))
              squares)
    board))

(define (opponent colour) (if (eq? colour 'black) 'white 'black))

(define (keep wanted? items)
  (cond ((null? items) '())
        ((wanted? (car items)) (cons (car items) (keep wanted? (cdr items))))
        (else (keep wanted? (cdr items)))))

(define (any? wanted? items)
  (and (pair? items) (or (wanted? (car items)) (any? wanted? (cdr items)))))

;;; The rules.

;; The discs that a move would turn over in one direction.
(define (captures board colour move direction)
  (let walk ((place (+ move direction)) (passed '()))
    (let ((disc (vector-ref board place)))
      (cond ((eq? disc colour) passed)
            ((eq? disc (opponent colour)) (walk (+ place direction) (cons place passed)))
            (else '())))))

(define (legal-moves board colour)
  (keep (lambda (move)
          (and (eq? (vector-ref board move) 'empty)
               (any? (lambda (direction) (pair? (captures board colour move direction)))
                     directions)))
        squares))

(define (after-move board colour move)
  (let ((next (vector-copy board)))
    (define (claim! place) (vector-set! next place colour))
    (claim! move)
    (for-each (lambda (direction) (for-each claim! (captures board colour move direction)))
              directions)
    next))

;;; Judging a position, always for the side `colour`.

(define (balance worth board colour)
  (let loop ((places squares) (total 0))
    (if (null? places)
        total
        (let ((disc (vector-ref board (car places))))
          (loop (cdr places)
                (cond ((eq? disc 'empty) total)
                      ((eq? disc colour) (+ total (worth (car places))))
                      (else (- total (worth (car places))))))))))

(define (disc-lead board colour) (balance (lambda (place) 1) board colour))

;; One quarter of the board, with the corner first.
(define quarter-worths
  '#(#(90 -15 12 6)
     #(-15 -35 -4 -3)
     #(12 -4 7 2)
     #(6 -3 2 1)))

(define (square-worth place)
  (define (from-edge line) (min (- line 1) (- 8 line)))
  (vector-ref (vector-ref quarter-worths (from-edge (quotient place 10)))
              (from-edge (remainder place 10))))

(define (territory board colour) (balance square-worth board colour))

(define (freedom board colour)
  (define (corner-worth place) (if (memv place '(11 18 81 88)) 10 0))
  (+ (balance corner-worth board colour)
     (- (length (legal-moves board colour))
        (length (legal-moves board (opponent colour))))))

;;; The search.

(define won-disc 10000)
(define unbeatable (* 65 won-disc))

(define (promising-first moves)
  (stable-sort moves (lambda (left right) (> (square-worth left) (square-worth right)))))

;; Returns the value of the position, within `alpha` and `beta`, and the move that reaches it.
(define (search judge board colour depth alpha beta)
  (define (value-of next alpha)
    (let-values (((value reply)
                  (search judge next (opponent colour) (- depth 1) (- beta) (- alpha))))
      (- value)))
  (define (best-of moves alpha best)
    (if (or (null? moves) (>= alpha beta))
        (values alpha best)
        (let ((value (value-of (after-move board colour (car moves)) alpha)))
          (if (> value alpha)
              (best-of (cdr moves) value (car moves))
              (best-of (cdr moves) alpha best)))))
  (if (zero? depth)
      (values (judge board colour) #f)
      (let ((moves (legal-moves board colour)))
        (cond ((pair? moves) (best-of (promising-first moves) alpha #f))
              ((pair? (legal-moves board (opponent colour))) (values (value-of board alpha) #f))
              (else (values (* won-disc (disc-lead board colour)) #f))))))

;; A player takes a board and a colour, and returns a move, or #f to pass.
(define (player judge depth)
  (lambda (board colour)
    (let-values (((value move) (search judge board colour depth (- unbeatable) unbeatable)))
      move)))

;; Black's lead at the end of the game.
(define (play black white)
  (let turn ((board (opening-board)) (colour 'black) (passed? #f))
    (let ((move ((if (eq? colour 'black) black white) board colour)))
      (cond (move (turn (after-move board colour move) (opponent colour) #f))
            (passed? (disc-lead board 'black))
            (else (turn board (opponent colour) #t))))))

(define (main)
  (let ((settler (player territory 5))
        (rover (player freedom 4)))
    (list (play settler rover) (play rover settler))))
