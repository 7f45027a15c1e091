(use-modules (sxml simple) (sxml xpath) (sxml transform) (sxml fold) (sxml match) (sxml ssax)
             (sxml apply-templates))
(set-port-encoding! (current-output-port) "UTF-8")
(define (show object)
  (write object)
  (newline))

(define shelf
  (xml->sxml "<?xml version='1.0'?>
<shelf xmlns:d='urn:dates'>
  <!-- Two books. -->
  <book id='a' lang=\"fr\"><title>L'été &amp; l'hiver</title><d:year>1954</d:year></book>
  <book id='b'><title><![CDATA[1 < 2]]>&#955;&rest;</title><d:year>1985</d:year></book>
</shelf>"
             #:namespaces '((date . "urn:dates"))
             #:entities '((rest . " and so on"))
             #:trim-whitespace? #t))
(show shelf)
(show ((sxpath '(// book title *text*)) shelf))
(show ((sxpath '(shelf (book (@ (equal? (id "b")))) date:year)) shelf))
(show (sxml->string shelf))

(sxml->xml (pre-post-order (cadr (cdr shelf))
                           `((book . ,(lambda (tag attributes . body) `(li ,attributes ,@body)))
                             (date:year . ,(lambda (tag year) `(i "<" ,year ">")))
                             (*text* . ,(lambda (tag text) text))
                             (*default* . ,list))))
(newline)

(show (foldt (lambda (counts) (apply + counts)) (lambda (leaf) (if (string? leaf) 1 0)) shelf))
(show (apply-templates shelf `((book title . ,cadr))))
(show (map (lambda (book)
             (sxml-match book
               ((book (@ (id ,id) (lang (,language "en"))) (title ,text ...) . ,others)
                (list id language text ...))))
           ((sxpath '(// book)) shelf)))
(show (call-with-input-string "<a> <b c='d'/>e</a>" (lambda (port) (ssax:xml->sxml port '()))))
(show (catch #t (lambda () (xml->sxml "<a>\n<b></a>"))
        (lambda (key port . details) (list key (port-line port) (port-column port)))))
