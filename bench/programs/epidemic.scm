;;; Numerics: a model of an epidemic, integrated by Runge-Kutta and fitted by the simplex method.
;=> ((port 61 21 69) (mill 50 15 60) (city 70 25 75) (spa 45 20 40) (fort 80 30 65) (farm 40 12 80))

;; A point is a list of floats.

(define (add . points) (apply map + points))
(define (scale factor point) (map (lambda (x) (* factor x)) point))
(define (centroid points) (scale (/ 1.0 (length points)) (apply add points)))

;; The point that lies the given fraction of the way from one point to another.
(define (towards from to fraction)
  (map (lambda (a b) (+ a (* fraction (- b a)))) from to))

(define (tabulate count value-of)
  (let loop ((index 0) (results '()))
    (if (= index count)
        (reverse results)
        (loop (+ index 1) (cons (value-of index) results)))))

(define (runge-kutta slope now state step)
  (let* ((half (/ step 2))
         (k1 (slope now state))
         (k2 (slope (+ now half) (add state (scale half k1))))
         (k3 (slope (+ now half) (add state (scale half k2))))
         (k4 (slope (+ now step) (add state (scale step k3)))))
    (add state (scale (/ step 6) (add k1 (scale 2.0 k2) (scale 2.0 k3) k4)))))

(define steps-per-day 4)

(define (advance-day slope day state)
  (let ((step (/ 1.0 steps-per-day)))
    (do ((count 0 (+ count 1))
         (state state (runge-kutta slope (+ day (* count step)) state step)))
        ((= count steps-per-day) state))))

;; People are susceptible, exposed, infectious or recovered. Around the day of the closure they
;; give up a share of their contacts.

(define-record-type town
  (make-town name population closure truth)
  town?
  (name town-name)
  (population town-population)
  (closure town-closure)
  (truth town-truth))

(define incubation-days 4.0)
(define days 120)

(define (logistic x) (/ 1.0 (+ 1.0 (exp (- x)))))

(define (make-model place contact-rate recovery-rate caution)
  (define (flows now susceptible exposed infectious recovered)
    (let* ((mixing (- 1.0 (* caution (logistic (/ (- now (town-closure place)) 2.0)))))
           (infections (/ (* contact-rate mixing susceptible infectious) (town-population place)))
           (onsets (/ exposed incubation-days))
           (recoveries (* recovery-rate infectious)))
      (list (- infections) (- infections onsets) (- onsets recoveries) recoveries)))
  (lambda (now state) (apply flows now state)))

;; How many people are infectious on each day.
(define (forecast place parameters)
  (let ((slope (apply make-model place parameters)))
    (let loop ((day 0) (state (list (- (town-population place) 20.0) 10.0 10.0 0.0)) (cases '()))
      (if (= day days)
          (reverse cases)
          (loop (+ day 1) (advance-day slope day state) (cons (list-ref state 2) cases))))))

;; The reports are whole numbers, and swing with the day of the week.
(define (reports place)
  (map (lambda (day cases)
         (exact (round (* cases (vector-ref '#(1.1 1.05 1.0 1.05 1.0 0.9 0.9) (modulo day 7))))))
       (tabulate days values)
       (forecast place (town-truth place))))

(define (misfit predicted observed)
  (apply + (map (lambda (a b) (square (- (log (+ a 1.0)) (log (+ b 1.0))))) predicted observed)))

;; Nelder and Mead's method. A simplex is a list of trials, with the best first.

(define-record-type trial
  (make-trial point cost)
  trial?
  (point trial-point)
  (cost trial-cost))

(define (better? a b) (< (trial-cost a) (trial-cost b)))

(define (improve simplex try)
  (let* ((best (car simplex))
         (worst (car (reverse simplex)))
         (others (cdr (reverse simplex)))
         (centre (centroid (map trial-point others))))
    (define (probe fraction) (try (towards centre (trial-point worst) fraction)))
    (define (shrink corner) (try (towards (trial-point best) (trial-point corner) 0.5)))
    (let ((reflected (probe -1.0)))
      (cond ((better? reflected best)
             (let ((expanded (probe -2.0)))
               (cons (if (better? expanded reflected) expanded reflected) others)))
            ((better? reflected (car others)) (cons reflected others))
            (else
             (let ((contracted (probe 0.5)))
               (if (better? contracted worst)
                   (cons contracted others)
                   (cons best (map shrink (cdr simplex))))))))))

(define (minimise cost guess tolerance)
  (define (try point) (make-trial point (cost point)))
  (define (nudged axis)
    (try (add guess (tabulate (length guess) (lambda (index) (if (= index axis) 0.2 0.0))))))
  (let loop ((trials (cons (try guess) (tabulate (length guess) nudged))))
    (let* ((simplex (stable-sort trials better?))
           (costs (map trial-cost simplex)))
      (if (< (- (apply max costs) (car costs)) tolerance)
          (trial-point (car simplex))
          (loop (improve simplex try))))))

;; The search is over all the reals, which `logistic` maps to parameters between 0 and 1.
(define (fit place)
  (let ((observed (reports place)))
    (map logistic
         (minimise (lambda (point) (misfit (forecast place (map logistic point)) observed))
                   '(0.0 -1.0 0.0)
                   1e-9))))

(define towns
  (list (make-town 'port 250000.0 35 '(0.6 0.2 0.7))
        (make-town 'mill 40000.0 28 '(0.5 0.15 0.6))
        (make-town 'city 3000000.0 42 '(0.7 0.25 0.75))
        (make-town 'spa 12000.0 21 '(0.45 0.2 0.4))
        (make-town 'fort 90000.0 30 '(0.8 0.3 0.65))
        (make-town 'farm 60000.0 50 '(0.4 0.12 0.8))))

(define (main)
  (define (percent fraction) (exact (round (* 100 fraction))))
  (map (lambda (place) (cons (town-name place) (map percent (fit place)))) towns))
