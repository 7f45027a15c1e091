;;; geiser-tests.el --- The cases of with_geiser.py  -*- lexical-binding: t; -*-

(require 'ert)
(require 'package)
(package-activate-all)
(require 'geiser-sonde)

(setq geiser-active-implementations '(sonde)
      geiser-sonde-binary (getenv "SONDE")
      geiser-sonde-arguments '("-L" ".")
      geiser-repl-startup-time 60000
      geiser-connection-timeout 60000
      geiser-repl-query-on-kill-p nil
      geiser-debug-jump-to-debug-p nil
      geiser-debug-show-debug-p nil
      make-backup-files nil
      create-lockfiles nil)

(defconst shapes "\
(define-module (my shapes)
  #:export (area))

(define scale 3)
(define-syntax-rule (twice x) (* 2 x))

(define* (area width #:optional (height 1) #:key unit . more)
  \"The area, scaled.\"
  (* scale width height))

(define (first-side sides)
  (+ 0 (car sides)))
")

(defun await (condition)
  (with-timeout (60 (error "Waited in vain, with %S" (repl-text)))
    (while (not (funcall condition))
      (accept-process-output nil 0.02))))

(defun repl () (geiser-repl--repl/impl 'sonde))

(defun text-of (buffer)
  (with-current-buffer buffer (buffer-substring-no-properties (point-min) (point-max))))

(defun repl-text () (and (repl) (text-of (repl))))

(defun shown () (text-of "*Geiser dbg*"))

(defun type (line &optional ending)
  "Type LINE at the REPL, and return what follows, up to a prompt or ENDING."
  (with-current-buffer (repl)
    (geiser-repl--send line)
    (let ((start (marker-position comint-last-input-end))
          (pattern (concat (or ending geiser-sonde--prompt) "\\'")))
      (await (lambda () (string-match-p pattern (buffer-substring start (point-max)))))
      (buffer-substring-no-properties start (point-max)))))

(defun visit (name text)
  (make-directory (file-name-directory (expand-file-name name)) t)
  (write-region text nil name nil 'silent)
  (find-file name))

(defun after (text)
  (goto-char (point-min))
  (search-forward text))

(defun values-of (text)
  "Add TEXT to the buffer, evaluate it, and return its values."
  (goto-char (point-max))
  (insert text "\n")
  (let ((retort (geiser-eval-region (- (point) (length text) 1) (point))))
    (should-not (geiser-eval--retort-error retort))
    (cdr (assq 'result retort))))

(defun rest-of-line () (buffer-substring-no-properties (point) (line-end-position)))

(defun close-all ()
  (dolist (buffer (buffer-list))
    (when-let ((process (get-buffer-process buffer)))
      (set-process-sentinel process #'ignore)
      (delete-process process))
    (when (memq (buffer-local-value 'major-mode buffer) '(scheme-mode geiser-repl-mode))
      (with-current-buffer buffer (set-buffer-modified-p nil))
      (kill-buffer buffer))))

(defmacro sonde-test (name file text &rest body)
  "Define the test NAME, whose BODY runs in a new FILE with TEXT, beside a new REPL."
  (declare (indent 3))
  `(ert-deftest ,name ()
     (let ((folder (file-name-as-directory (make-temp-file "case" t))))
       (unwind-protect
           (progn (with-temp-buffer (setq default-directory folder) (run-sonde))
                  (set-buffer (repl))
                  (visit ,file ,text)
                  ,@body)
         (close-all)
         (delete-directory folder t)))))

(sonde-test values-and-output "plain.scm" ""
  (should (equal (values-of "(values 1 \"two\\nλ\t名\\\\\" '[a]) ; comment")
                 '("1" "\"two\\nλ\\t名\\\\\"" "(a)")))
  (should (equal (values-of "(define x 1)") nil))
  (should (equal (values-of "(display \"((result \\\"no\\\"))\") (+ x 1)") '("2")))
  (should (string-match-p "^((result \"no\"))$" (shown)))
  (should (equal (values-of "; only a comment") nil))
  (should (equal (values-of (format "(string-length %S)" (make-string 20000 ?\C-c))) '("20000")))
  (should (equal (type "x") "$6 = 1\nsonde> "))
  (should-not (string-match-p "geiser" (with-temp-buffer
                                         (insert-file-contents "~/.sonde_history")
                                         (buffer-string)))))

(sonde-test code-runs-in-its-module-and-leaves-the-repl-where-it-was "my/shapes.scm" shapes
  (should (equal (values-of "(area 2)") '("6")))
  (after "(define scale 3")
  (insert "0")
  (geiser-eval-definition)
  (should (equal (type ",module") "(guile-user)\nsonde> "))
  (should (string-match-p "= 60\n" (type "((@ (my shapes) area) 2)"))))

(sonde-test a-buffer-defines-a-module-that-is-on-no-path "loose.scm" shapes
  (goto-char (point-max))
  (should (geiser-eval--retort-error (geiser-eval-definition)))
  (should (string-match-p "(my shapes)" (shown)))
  (geiser-eval-buffer)
  (should (equal (values-of "(twice scale)") '("6"))))

(sonde-test a-library-is-a-module-too "my/lib.sld" "\
(define-library (my lib) (export get) (import (scheme base))
  (begin (define hidden 7)
         (define (get) hidden)))\n"
  (after "(define hidden 7")
  (insert "7")
  (forward-char)
  (geiser-eval-last-sexp nil)
  (should (string-match-p "= 77\n" (type "(begin (import (my lib)) (get))"))))

(sonde-test an-error-leads-into-the-edited-buffer "my/shapes.scm" shapes
  (after "(define scale 3)")
  (insert "\n\n;; λ: an unsaved line, and broken text: (\n")
  (after "(+ 0 ")
  (geiser-eval-definition)
  (goto-char (point-max))
  (insert "(list (first-side 5))")
  (geiser-eval-last-sexp nil)
  (should (string-match-p "my/shapes.scm:15:8: car: expected a pair" (shown)))
  (should (string-match-p "^  *(\\+ 0 (car sides)))\n *\\^" (shown)))
  (should (equal (type "0") "$1 = 0\nsonde> "))
  (with-current-buffer "*Geiser dbg*"
    (geiser-edit--open-next 1 t)
    (should (equal (rest-of-line) "(car sides)))"))))

(sonde-test a-buffer-needs-no-file "unused.scm" ""
  (with-current-buffer (generate-new-buffer "notes")
    (scheme-mode)
    (insert "\n  (car 1)")
    (geiser-eval-last-sexp nil)
    (should (string-match-p "^<notes>:2:3: car" (shown)))))

(sonde-test completion "my/shapes.scm" shapes
  (should (member "string-upcase" (geiser-completion--complete "string-u" nil)))
  (should-not (member "first-side" (geiser-completion--complete "firs" nil)))
  (geiser-load-current-buffer)
  (goto-char (point-max))
  (insert "(first-si")
  (completion-at-point)
  (should (looking-back "(first-side" nil))
  (should (member "first-side" (geiser-completion--complete "" nil)))
  (should (equal (geiser-completion--complete "(my s" t) '("(my shapes)"))))

(defun ask-autodoc ()
  "Return what autodoc knows so far, once the request that it makes has its answer."
  (prog1 (geiser-autodoc--autodoc-at-point)
    (await (lambda () (tq-queue-empty (geiser-con--connection-tq (geiser-repl--connection)))))))

(defun autodoc (text)
  (goto-char (point-max))
  (insert text)
  (ask-autodoc)
  (prog1 (substring-no-properties (ask-autodoc))
    (delete-char (- (length text)))))

(sonde-test autodoc-and-documentation "my/shapes.scm" shapes
  (geiser-eval-buffer)
  (should (equal (autodoc "(area 1 ") "(area width (height) (more) ... (#:unit))"))
  (should (equal (autodoc "(first-side ") "(first-side sides)"))
  (should (equal (autodoc "(substring ") "(substring string start (end))"))
  (should (equal (autodoc "(twice ") "(twice ...)"))
  (should (equal (autodoc "scale") "scale => 3"))
  (geiser-doc-symbol 'area)
  (should (string-match-p "The area, scaled" (text-of "*Geiser documentation*"))))

(sonde-test jumping-to-definitions "my/shapes.scm" shapes
  (geiser-load-current-buffer)
  (dolist (name '("first-side" "scale" "twice"))
    (geiser-edit-symbol (make-symbol name))
    (should (looking-at name))
    (should (looking-back "^(define\\S-* (?" nil)))
  (visit "../main.scm" "(use-modules ((my shapes) #:prefix s:))\n(s:area 1)")
  (geiser-eval-buffer)
  (after "(s:ar")
  (geiser-edit-symbol-at-point)
  (should (looking-at "area width"))
  (should-error (geiser-edit-symbol 'car))
  (switch-to-buffer "main.scm")
  (geiser-edit-module "(my shapes)")
  (should (equal (buffer-name) "shapes.scm")))

(sonde-test macro-expansion "my/shapes.scm" shapes
  (geiser-eval-buffer)
  (goto-char (point-max))
  (let ((start (point)))
    (insert "(twice 4) (twice \"s\")")
    (geiser-expand-region start (point)))
  (should (equal (shown) "(* 2 4)\n(* 2 \"s\")\n")))

(sonde-test tracing-the-procedure-at-point "my/shapes.scm" shapes
  (geiser-eval-buffer)
  (after "(car sides)")
  (call-interactively #'geiser-sonde-trace)
  (should (equal (values-of "(first-side '(4))") '("4")))
  (should (string-match-p "trace: (first-side (4))\ntrace: 4\n" (shown)))
  (geiser-sonde-trace "first-side")
  (should (equal (type ",traps") "No traps set.\nsonde> "))
  (should (string-match-p "did you mean first-side"
                          (cadr (should-error (geiser-sonde-trace "first-sid"))))))

(sonde-test a-breakpoint-leads-to-the-repl "my/shapes.scm" shapes
  (geiser-eval-buffer)
  (after "(define scale 3)")
  (insert " ; changed")
  (geiser-eval-definition)
  (type ",break-at-source my/shapes.scm 12")
  (goto-char (point-max))
  (insert "(first-side '(4))")
  (save-current-buffer (geiser-eval-last-sexp nil))
  (await (lambda () (string-match-p "(first-side (4)) at .*\n.*\nsonde \\[1]> \\'" (repl-text))))
  (should (equal (type ",continue") "$1 = 4\nsonde> "))
  (should (equal (type ",module") "(guile-user)\nsonde> ")))

(defun margin-at (text)
  (after text)
  (cl-some (lambda (overlay) (overlay-get overlay 'geiser-sonde-share))
           (overlays-in (line-beginning-position) (1+ (line-beginning-position)))))

(sonde-test a-profile-goes-in-the-margin "hot.scm" "\
(define (cold) 0)
(define (hot n) (if (> n 0) (hot (- n 1)) 0))
(define (main)
  (do ((end (+ (get-internal-run-time) 300000000))) ((> (get-internal-run-time) end))
    (hot 1000000)))\n"
  (should-error (geiser-sonde-show-shares) :type 'user-error)
  (geiser-eval-buffer)
  (goto-char (point-min))
  (insert ";; These lines move the others.\n\n")
  (geiser-sonde-profile "(main)")
  (should (looking-at "(define (hot"))
  (should (> (margin-at "(define (hot") 50))
  (should-not (margin-at "(define (cold"))
  (should (> left-margin-width 0))
  (geiser-sonde-hide-shares)
  (should-not (margin-at "(define (hot"))
  (should (= left-margin-width 0))
  (geiser-sonde-profile "(car 1)")
  (should (string-match-p "car: expected a pair" (shown))))

(sonde-test mending-a-running-program "server.scm" "\
(define (done?) #f)
(display \"ready\") (force-output)
(do () ((done?)) (usleep 1000))
(display \"finished\")\n"
  (let* ((source (current-buffer))
         (output (generate-new-buffer "output"))
         (program (start-process "program" output geiser-sonde-binary "server.scm")))
    (set-process-sentinel program #'ignore)
    (await (lambda () (equal (text-of output) "ready")))
    (geiser-sonde-attach (process-id program))
    (with-current-buffer source
      (should (equal (values-of "(done?)") '("#f")))
      (type ",continue" "Running.*\n")
      (should-not (geiser-autodoc--get-signatures '("done?")))
      (should (equal (values-of "(define limit 5) (+ limit 1)") '("6")))
      (should (geiser-sonde--running-p (repl)))
      (with-current-buffer (repl) (geiser-repl-exit))
      (await (lambda () (not (buffer-local-value 'geiser-sonde--pid (repl)))))
      (geiser-sonde-attach (process-id program)))
    (with-current-buffer source
      (type ",continue" "Running.*\n")
      (after "(define (done?) ")
      (delete-char 2)
      (insert "(= limit 5)")
      (geiser-eval-definition))
    (await (lambda () (equal (text-of output) "readyfinished")))))
