;;; lint.el --- Byte-compiles Lisp files, and runs checkdoc on them  -*- lexical-binding: t; -*-

;; emacs --batch -l tools/lint.el FILE...
;; Any warning is a failure.  No compiled file is kept.

(require 'bytecomp)
(require 'checkdoc)
(require 'package)

(package-activate-all)

(let* ((compiled (make-temp-file "lint" nil ".elc"))
       (byte-compile-dest-file-function (lambda (_) compiled))
       (byte-compile-error-on-warn t)
       (has-failed nil)
       (checkdoc-create-error-function
        (lambda (text start &rest _)
          (message "%s:%d: %s" buffer-file-name (line-number-at-pos start) text)
          (setq has-failed t)
          nil)))
  (dolist (file command-line-args-left)
    (unless (byte-compile-file file)
      (setq has-failed t))
    (checkdoc-file file))
  (delete-file compiled)
  (kill-emacs (if has-failed 1 0)))
