;;; </script><script>document.title = "taken"</script><!-- <img src="missing.png"> &amp;
(use-modules (sonde profile))

(define (|</script><b id="taken">größe & λ| text)
  (do ((end (+ (get-internal-run-time) (/ internal-time-units-per-second 10))))
      ((> (get-internal-run-time) end) text)
    (do ((i 0 (+ i 1))) ((= i 100000) "</style><b id=\"taken\">"))))

(with-zone '|<b id="taken">|
  (|</script><b id="taken">größe & λ| "</script><b id='taken'>"))
