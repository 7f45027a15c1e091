;; Adds up a shop's orders by city. Customers type the city themselves, so a name that is not known
;; is taken for the nearest one that is.
;; It is slower than it should be, and docs/tutorial.md finds out why.

(define cities
  '("amsterdam" "athens" "barcelona" "belgrade" "berlin" "bratislava" "brussels" "bucharest"
    "budapest" "copenhagen" "dublin" "edinburgh" "florence" "geneva" "hamburg" "helsinki"
    "lisbon" "ljubljana" "london" "madrid" "manchester" "marseille" "munich" "naples" "prague"
    "reykjavik" "rotterdam" "seville" "stockholm" "tallinn" "vienna" "vilnius" "warsaw" "zagreb"))

;; How many letters must be added, dropped or changed to turn A into B.
(define (distance a b)
  (define row (list->vector (iota (+ (string-length b) 1))))
  (do ((i 0 (+ i 1)))
      ((= i (string-length a)) (vector-ref row (string-length b)))
    (let next ((j 0) (diagonal i) (left (+ i 1)))
      (when (< j (string-length b))
        (let* ((above (vector-ref row (+ j 1)))
               (change (if (char=? (string-ref a i) (string-ref b j)) 0 1))
               (best (min (+ diagonal change) (+ (min above left) 1))))
          (vector-set! row (+ j 1) best)
          (next (+ j 1) above best))))))

(define (nearest name)
  (let search ((rest (cdr cities)) (best (car cities)) (least (distance name (car cities))))
    (if (null? rest)
        best
        (let ((next (distance name (car rest))))
          (if (< next least)
              (search (cdr rest) (car rest) next)
              (search (cdr rest) best least))))))

;; The same mistakes come again and again, so each is worked out only once.
(define corrections (make-hash-table))

(define (correct name)
  (or (hashq-ref corrections name)
      (let ((city (nearest name)))
        (hashq-set! corrections name city)
        city)))

;; Each order is a line such as "Lisbon,3". It returns (CITY . ITEMS) pairs, the largest first.
(define (tally orders)
  (define totals (make-hash-table))
  (define (add! order)
    (let* ((fields (string-split order #\,))
           (name (string-downcase (car fields)))
           (city (if (member name cities) name (correct name))))
      (hash-set! totals city (+ (hash-ref totals city 0) (string->number (cadr fields))))))
  (for-each add! orders)
  (sort (hash-map->list cons totals) (lambda (a b) (> (cdr a) (cdr b)))))

;; Makes up orders, the same ones each time. One in three has lost a letter.
(define (make-orders count)
  (define state (seed->random-state 1))
  (define (mistype name)
    (let ((i (random (string-length name) state)))
      (string-append (substring name 0 i) (substring name (+ i 1)))))
  (define (make-order number)
    (let ((city (string-capitalize (list-ref cities (random (length cities) state)))))
      (string-append (if (zero? (remainder number 3)) (mistype city) city)
                     ","
                     (number->string (+ 1 (random 9 state))))))
  (map make-order (iota count)))

(define (main)
  (for-each (lambda (total) (format #t "~a ~a~%" (car total) (cdr total)))
            (list-head (tally (make-orders 120000)) 3)))

(main)
