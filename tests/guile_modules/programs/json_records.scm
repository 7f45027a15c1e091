(use-modules (json))

(define (show . values) (write values) (newline))

(define text
  "{\"name\": \"caf\\u00e9 \\ud83d\\ude00\\u0001\", \"sizes\": [1, -2.5e3, 1e-2, null], \"ok\": true}")
(define document (json-string->scm text #:ordered #t))
(show document)
(scm->json document #:pretty #t)
(show (scm->json-string document #:unicode #t))
(show (catch 'json-invalid (lambda () (json-string->scm "[1,")) (lambda (key . rest) key)))

(define-json-type <part> (name) (count))
(define-json-type <order> (id) (parts "parts" #(<part>)))
(define order (json->order "{\"id\": 7, \"parts\": [{\"name\": \"bolt\", \"count\": 3}]}"))
(show (order-id order) (map part-name (order-parts order)) (order->json order))
