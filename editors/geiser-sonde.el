;;; geiser-sonde.el --- Sonde as a Scheme for Geiser  -*- lexical-binding: t; -*-

;; Keywords: languages, scheme, geiser
;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; This gives Geiser's commands to Sonde, and adds `geiser-sonde-attach',
;; `geiser-sonde-trace' and `geiser-sonde-profile'.  Sonde's manual
;; describes them, in docs/editors.md.
;;
;; A request is one line that is typed at the REPL: the meta-command
;; `,geiser', which repl/geiser/command.c answers.  Geiser has no method
;; that says where code comes from, or that reads an answer, so advice on
;; its functions does those jobs, for Sonde's buffers alone.

;;; Code:

(require 'cl-lib)
(require 'subr-x)
(require 'geiser)
(require 'geiser-mode)
(require 'geiser-repl)

(defgroup geiser-sonde nil
  "Sonde as a Scheme for Geiser."
  :group 'geiser)

(defcustom geiser-sonde-binary "sonde"
  "The name or the path of Sonde's program."
  :type 'string)

(defcustom geiser-sonde-arguments nil
  "Arguments for a new REPL, such as (\"-L\" \"lib\")."
  :type '(repeat string))

(defcustom geiser-sonde-hot-percent 5
  "The share of a profile from which a line has `geiser-sonde-hot-share'."
  :type 'number)

(defface geiser-sonde-share '((t :inherit (shadow default)))
  "The face of a line's share of a profile.")

(defface geiser-sonde-hot-share '((t :inherit (error default)))
  "The face of a large share.")

(defconst geiser-sonde--prompt "sonde\\(?: \\[[0-9]+]\\)?> "
  "The REPL's prompt, at any level.")

(defun geiser-sonde--buffer-p ()
  "Return non-nil if the current buffer's Scheme is Sonde."
  (eq geiser-impl--implementation 'sonde))

;;;; Modules

(defun geiser-sonde--module-form ()
  "Return the bounds of the name in the form that begins the module at point.
That is the last such form before point, or else the first after it."
  (save-excursion
    (save-restriction
      (widen)
      (let ((opening "^(\\(?:define-module\\|define-library\\|library\\)[ \t\n]+("))
        (when (or (re-search-backward opening nil t) (re-search-forward opening nil t))
          (let ((start (1- (match-end 0))))
            (ignore-errors (cons start (scan-sexps start 1)))))))))

(defun geiser-sonde--module (&optional module)
  "Return MODULE, or else that at point, as Geiser has a module's name."
  (cond ((stringp module) (or (geiser-syntax--form-from-string module) :f))
        (module)
        ((when-let ((bounds (geiser-sonde--module-form)))
           (save-restriction
             (widen)
             (geiser-sonde--module (buffer-substring-no-properties (car bounds) (cdr bounds))))))
        (t :f)))

(defun geiser-sonde--module-text (module)
  "Return the name of MODULE as text, or nil if it has none."
  (let ((name (geiser-sonde--module module)))
    (and (consp name) (geiser-syntax--display name))))

(defun geiser-sonde--enter-command (module)
  "Return what to type to work inside MODULE."
  (concat ",module " (or (geiser-sonde--module-text module) "(guile-user)")))

(defun geiser-sonde--import-command (module)
  "Return what to type to import MODULE."
  (when-let ((name (geiser-sonde--module-text module)))
    (concat ",import " name)))

(defun geiser-sonde--symbol-start (module)
  "Return where the name before point begins.
It is that of a module if MODULE is non-nil."
  (save-excursion
    (if module
        (search-backward "(" (line-beginning-position) t)
      (skip-syntax-backward "w_"))
    (point)))

;;;; Requests

(defun geiser-sonde--quote (text)
  "Return TEXT as a Scheme string in printable ASCII, which no terminal acts on."
  (concat "\""
          (replace-regexp-in-string
           "[^] !#-[^-~]"
           (lambda (match)
             (if (equal match "\n") "\\n" (format "\\x%x;" (string-to-char match))))
           text t t)
          "\""))

(defun geiser-sonde--request (operation module &rest operands)
  "Return the line that asks for OPERATION with OPERANDS.
MODULE is the text of a module's name, or nil."
  (mapconcat (lambda (word)
               (if (stringp word) (geiser-sonde--quote word) (format "%s" (or word "#f"))))
             `(\,geiser ,operation ,module ,@operands)
             " "))

(defvar geiser-sonde--region nil
  "The bounds of the code that is being sent from the current buffer.")

(defun geiser-sonde--source-name ()
  "Return Sonde's name for the current buffer."
  (if buffer-file-name (file-local-name buffer-file-name) (format "<%s>" (buffer-name))))

(defun geiser-sonde--text (start end)
  "Return the text from START to END as Sonde would read it from a file."
  (replace-regexp-in-string
   "\r\n?\\|\\`\ufeff\\|[^\0-\ud7ff\ue000-\U0010ffff]"
   (lambda (match) (pcase (string-to-char match) (?\r "\n") (?\ufeff " ") (_ "\ufffd")))
   (buffer-substring-no-properties start end) t t))

(defun geiser-sonde--evaluation (start end)
  "Return the request to evaluate the buffer from START to END, in its module.
Code that has the form which begins the module is evaluated outside it."
  (save-excursion
    (save-restriction
      (widen)
      (goto-char end)
      (forward-comment (- (buffer-size)))
      (let ((name (geiser-sonde--module-form))
            (before (geiser-sonde--text (point-min) start))
            (code (geiser-sonde--text start (max start (point)))))
        (geiser-sonde--request 'eval (and name (<= (cdr name) start) (geiser-sonde--module-text nil))
                               (geiser-sonde--source-name)
                               (concat before code
                                       (geiser-sonde--text (max start (point)) (point-max)))
                               (string-bytes before)
                               (+ (string-bytes before) (string-bytes code)))))))

(defun geiser-sonde--unquote (text)
  "Return the text inside TEXT, which is that of a quotation."
  (string-remove-suffix ")" (string-remove-prefix "(quote " text)))

(defun geiser-sonde--marshall (procedure &rest arguments)
  "Return the request for Geiser's PROCEDURE, whose ARGUMENTS are Scheme texts.
Geiser wraps each question in an `eval', which has the module.  So for
a question this returns the operation and its operands, as a list."
  (let ((first (car arguments)))
    (pcase procedure
      ((or 'eval 'compile)
       (let ((module (and (string-prefix-p "(" first) first))
             (code (cadr arguments)))
         (cond ((consp code) (apply #'geiser-sonde--request (car code) module (cdr code)))
               (geiser-sonde--region (apply #'geiser-sonde--evaluation geiser-sonde--region))
               (t (geiser-sonde--request 'eval module "<editor>" code 0 (string-bytes code))))))
      ((or 'load-file 'compile-file)
       (geiser-sonde--request 'load-file nil (file-local-name (expand-file-name (read first)))))
      ('no-values "(newline)")
      ('autodoc (cons procedure (split-string (substring first 2 -1))))
      ((or 'completions 'module-completions 'add-to-load-path) (list procedure (read first)))
      (_ (list procedure (geiser-sonde--unquote first))))))

(defun geiser-sonde--note-region (send compile start end &rest arguments)
  "Call SEND with COMPILE, START, END and ARGUMENTS, and note the region."
  (let ((geiser-sonde--region (list start end)))
    (apply send compile start end arguments)))

(defun geiser-sonde--expand-unwrapped (expand start end all wrap)
  "Call EXPAND with START, END, ALL and WRAP.
Sonde expands several forms one by one, so they are not wrapped."
  (funcall expand start end all (and wrap (not (geiser-sonde--buffer-p)))))

;;;; Answers

(defun geiser-sonde--retort (answer)
  "Return Geiser's retort for ANSWER, all that a request has printed."
  (with-temp-buffer
    (insert answer)
    (re-search-backward (concat "^" geiser-sonde--prompt))
    (delete-region (point) (point-max))
    (if (not (re-search-backward "^;; geiser: \\(result\\|error\\)\n" nil t))
        `((error (key . geiser-debugger)) (output . ,(buffer-string)))
      (let ((output (buffer-substring (point-min) (point)))
            (rest (buffer-substring (match-end 0) (point-max))))
        (if (equal (match-string 1) "error")
            `((error (key . sonde) (msg . ,(and (string-match ": \\(.*\\)" rest) (match-string 1 rest))))
              (output . ,(concat output rest)))
          `((result ,@(mapcar (lambda (value) (string-remove-suffix "\n" value))
                              (split-string rest "^\\$[0-9]+ = " t)))
            (output . ,output)))))))

(defun geiser-sonde--read-answer (read request answer)
  "Return the retort for the ANSWER to REQUEST.
Another Scheme's answer is left to READ."
  (if (equal (geiser-con--connection-prompt (geiser-con--request-connection request))
             geiser-sonde--prompt)
      (geiser-sonde--retort answer)
    (funcall read request answer)))

(defun geiser-sonde--file-start (end)
  "Return the start of the name of a file that ends at END, or nil.
The name may have blanks in it.  A program's output is never taken for
a name on another host, nor searched far back."
  (save-excursion
    (let ((limit (max (line-beginning-position) (- end 500)))
          (start nil))
      (goto-char end)
      (while (and (not start) (> (point) limit))
        (backward-char)
        (skip-chars-backward "^ " limit)
        (let ((name (buffer-substring (point) end)))
          (when (and (not (string-match-p ":" name)) (file-regular-p name))
            (setq start (point)))))
      start)))

(defun geiser-sonde--display-error (_module key message)
  "Insert MESSAGE, with a link at each place in a file.
Return non-nil if there is something to see, or an error's KEY."
  (let ((start (point)))
    (insert (or message ""))
    (when-let ((repl (geiser-repl--repl/impl 'sonde)))
      (setq default-directory (buffer-local-value 'default-directory repl)))
    (save-excursion
      (goto-char start)
      (while (re-search-forward ":\\([0-9]+\\):\\([0-9]+\\)" nil t)
        (let ((end (point))
              (line (string-to-number (match-string 1)))
              (column (1- (string-to-number (match-string 2))))
              (name-end (match-beginning 0)))
          (when-let ((name-start (geiser-sonde--file-start name-end)))
            (geiser-edit--make-link
             name-start end (expand-file-name (buffer-substring name-start name-end))
             line column 'window)))))
    (or key (> (point) start))))

(defun geiser-sonde--enter-debugger ()
  "Show in the REPL's buffer where an evaluation has stopped."
  (geiser-repl--send ",backtrace"))

;;;; The REPL

(defvar geiser-sonde--attaching nil
  "The id of the process that the REPL which is starting will attach to.")

(defvar-local geiser-sonde--pid nil
  "In a REPL's buffer, the id of the process that it is attached to, or nil.")

(defun geiser-sonde--arguments ()
  "Return the arguments of the REPL that is starting."
  (if geiser-sonde--attaching
      (list "attach" (number-to-string geiser-sonde--attaching))
    geiser-sonde-arguments))

(defun geiser-sonde--start (_address)
  "Prepare the buffer of a REPL that has just started."
  (setq geiser-sonde--pid geiser-sonde--attaching
        header-line-format (and geiser-sonde--pid (format "Process %d" geiser-sonde--pid)))
  (setq-local compilation-error-screen-columns nil)
  ;; Geiser listens for answers from the start, and would drop other output.
  (geiser-con--connection-deactivate geiser-repl--connection))

(defun geiser-sonde--exit-command ()
  "Return what to type to end the REPL; or nil to kill it.
To end a client is to let its program go on."
  (and (not geiser-sonde--pid) "(exit)"))

;;;###autoload
(defun geiser-sonde-attach (pid)
  "Open a REPL in the running Sonde process PID, which pauses it.
After `,continue' there, each command of Geiser's pauses the program
only until it has its answer."
  (interactive "nProcess id: ")
  (let ((geiser-sonde--attaching pid))
    (run-geiser 'sonde)))

(defun geiser-sonde--running-p (repl)
  "Return non-nil if the buffer REPL is attached to a program that is running."
  (with-current-buffer repl
    (and geiser-sonde--pid
         (save-excursion
           (goto-char (point-max))
           (re-search-backward (concat "\\(Running\\. Ctrl-C\\)\\|^" geiser-sonde--prompt) nil t)
           (match-beginning 1)))))

(defun geiser-sonde--await (repl running)
  "Wait until the program of the buffer REPL is RUNNING, or is paused."
  (with-timeout ((/ geiser-connection-timeout 1000.0) (error "The program does not answer"))
    (while (and (get-buffer-process repl) (xor running (geiser-sonde--running-p repl)))
      (accept-process-output (get-buffer-process repl) 0.1))))

(defun geiser-sonde--may-autodoc-p (&rest _)
  "Return nil if Sonde is busy, since a request would hide what it prints."
  (let ((repl (and (geiser-sonde--buffer-p) (geiser-repl--repl/impl 'sonde))))
    (or (not repl)
        (with-current-buffer repl
          (and (not (geiser-sonde--running-p repl))
               (save-excursion
                 (goto-char (point-max))
                 (re-search-backward geiser-sonde--prompt comint-last-input-end t)))))))

(defun geiser-sonde--send-paused (send &rest arguments)
  "Call SEND with ARGUMENTS, pausing an attached program meanwhile."
  (let ((repl (and (geiser-sonde--buffer-p) (geiser-repl--repl/impl 'sonde))))
    (if (not (and repl (geiser-sonde--running-p repl)))
        (apply send arguments)
      (interrupt-process (get-buffer-process repl))
      (geiser-sonde--await repl nil)
      (let ((retort (apply send arguments)))
        (when (and retort (not (geiser-sonde--stop-p retort)))
          (with-current-buffer repl
            (geiser-repl--prepare-send)
            (comint-send-string nil ",continue\n"))
          (geiser-sonde--await repl t))
        retort))))

(defun geiser-sonde--stop-p (retort)
  "Return non-nil if RETORT is from an evaluation that has stopped."
  (eq (geiser-eval--error-key (geiser-eval--retort-error retort)) 'geiser-debugger))

(defun geiser-sonde--ask (operation &rest operands)
  "Return the retort for OPERATION with OPERANDS, however long it takes."
  (unless (geiser-sonde--buffer-p)
    (user-error "This buffer's Scheme is not Sonde; see `geiser-set-scheme'"))
  (let ((year-in-milliseconds (* 365 24 60 60 1000)))
    (geiser-eval--send/wait
     (apply #'geiser-sonde--request operation
            (geiser-sonde--module-text (geiser-eval--get-module)) operands)
     year-in-milliseconds)))

(defun geiser-sonde--inquire (operation &rest operands)
  "Return the datum that answers OPERATION with OPERANDS, or signal its error."
  (let* ((retort (apply #'geiser-sonde--ask operation operands))
         (failure (geiser-eval--retort-error retort)))
    (when failure
      (user-error "%s" (geiser-eval--error-msg failure)))
    (read (cadr (assq 'result retort)))))

;;;; Tracing

(defun geiser-sonde--procedure-at-point ()
  "Return the name at point, or else that of the definition around point."
  (let ((name (thing-at-point 'symbol t)))
    (or (and name (not (string-prefix-p "define" name)) name)
        (save-excursion
          (end-of-line)
          (and (re-search-backward "^(define\\S-*[ \t\n]+(*\\(\\(?:\\sw\\|\\s_\\)+\\)" nil t)
               (match-string-no-properties 1)))
        (user-error "There is no procedure at point"))))

;;;###autoload
(defun geiser-sonde-trace (name)
  "Trace the procedure NAME from now on; or stop, if it is being traced.
Interactively, it is the one at point."
  (interactive (list (geiser-sonde--procedure-at-point)))
  (message "%s" (geiser-sonde--inquire 'toggle-trace name)))

;;;; Profiling

(defconst geiser-sonde--margin-width 7
  "The columns of a share, such as \"100.0%\", and a blank.")

(defvar geiser-sonde--shares nil
  "The lines of the profile that is shown, as (FILE LINE PERCENT TEXT).")

(defvar geiser-sonde--profile-history nil
  "The expressions that were profiled.")

(defun geiser-sonde--find-line (number text)
  "Return the start of the line that is TEXT and is nearest to line NUMBER.
The buffer may have changed since its code was evaluated.  Return nil
if no such line is left."
  (goto-char (point-min))
  (forward-line (1- number))
  (let* ((here (point))
         (case-fold-search nil)
         (pattern (concat "^[ \t]*" (regexp-quote (string-trim text)) "[ \t\r]*$"))
         (after (save-excursion (and (re-search-forward pattern nil t) (match-beginning 0))))
         (before (re-search-backward pattern nil t)))
    (if (and before after)
        (if (< (count-lines before here) (count-lines here after)) before after)
      (or before after))))

(defun geiser-sonde--buffer-shares ()
  "Return this buffer's shares, as (POSITION . PERCENT), hottest first."
  (let ((name (geiser-sonde--source-name))
        (sums nil))
    (save-excursion
      (save-restriction
        (widen)
        (pcase-dolist (`(,file ,number ,percent ,text) geiser-sonde--shares)
          (when-let (((or (equal file name) (and buffer-file-name (file-equal-p file name))))
                     (start (geiser-sonde--find-line number text)))
            (cl-incf (alist-get start sums 0) percent)))))
    (sort sums (lambda (a b) (> (cdr a) (cdr b))))))

(defun geiser-sonde--set-margin (width)
  "Give the current buffer a left margin of WIDTH, in each of its windows."
  (setq left-margin-width width)
  (dolist (window (get-buffer-window-list nil nil t))
    (set-window-margins window width (cdr (window-margins window)))))

(defun geiser-sonde--mark-buffer ()
  "Show in this buffer's margin the shares of the profile that is shown, if any."
  (let ((old (cl-remove-if-not (lambda (overlay) (overlay-get overlay 'geiser-sonde-share))
                               (let ((lists (overlay-lists))) (append (car lists) (cdr lists)))))
        (shares (geiser-sonde--buffer-shares)))
    (mapc #'delete-overlay old)
    (pcase-dolist (`(,start . ,percent) shares)
      (let ((overlay (make-overlay start start nil t t))
            (figure (propertize (format "%5.1f%%" percent) 'face
                                (if (< percent geiser-sonde-hot-percent)
                                    'geiser-sonde-share
                                  'geiser-sonde-hot-share))))
        (overlay-put overlay 'geiser-sonde-share percent)
        (overlay-put overlay 'before-string
                     (propertize " " 'display `((margin left-margin) ,figure)))))
    (when (or old shares)
      (geiser-sonde--set-margin
       (if shares geiser-sonde--margin-width (default-value 'left-margin-width))))))

(defun geiser-sonde--set-shares (shares)
  "Show SHARES in the margins of all Scheme buffers, in place of any others."
  (setq geiser-sonde--shares shares)
  (dolist (buffer (buffer-list))
    (with-current-buffer buffer
      (when (derived-mode-p 'scheme-mode)
        (geiser-sonde--mark-buffer)))))

(defun geiser-sonde-show-shares ()
  "Show in the margin each line's share of the REPL's last profile.
Move to this buffer's hottest line, and leave the mark where point was."
  (interactive)
  (geiser-sonde--set-shares (geiser-sonde--inquire 'shares))
  (when-let ((hottest (car (geiser-sonde--buffer-shares))))
    (push-mark nil t)
    (goto-char (car hottest)))
  (pcase (car geiser-sonde--shares)
    (`(,file ,number ,percent ,_)
     (message "The hottest line is %s:%d, with %.1f%%"
              (file-name-nondirectory file) number percent))
    (_ (message "No line took time enough to be sampled"))))

(defun geiser-sonde-hide-shares ()
  "Take the shares of a profile out of the margins."
  (interactive)
  (geiser-sonde--set-shares nil))

;;;###autoload
(defun geiser-sonde-profile (expression)
  "Profile EXPRESSION in this buffer's module, and show each line's share.
Interactively, offer the call before point."
  (interactive
   (list (read-string "Profile: "
                      (and (eq (char-before) ?\))
                           (ignore-errors
                             (buffer-substring-no-properties (scan-sexps (point) -1) (point))))
                      'geiser-sonde--profile-history)))
  (let ((retort (geiser-sonde--ask 'profile expression)))
    (unless (geiser-eval--retort-error retort)
      (geiser-sonde-show-shares))
    (geiser-debug--display-retort expression retort (geiser-eval--retort-result-str retort nil))))

;;;; The implementation

(defun geiser-sonde--guess ()
  "Return non-nil if the current buffer is written for Sonde."
  (save-excursion
    (goto-char (point-min))
    (re-search-forward "\\`#!.*\\_<sonde\\_>\\|(sonde \\(?:trace\\|profile\\|hooks\\))" nil t)))

(define-geiser-implementation sonde
  (binary geiser-sonde-binary)
  (arglist geiser-sonde--arguments)
  (repl-startup geiser-sonde--start)
  (prompt-regexp geiser-sonde--prompt)
  (enter-debugger geiser-sonde--enter-debugger)
  (marshall-procedure geiser-sonde--marshall)
  (unsupported-procedures '(callers callees generic-methods module-exports))
  (find-module geiser-sonde--module)
  (enter-command geiser-sonde--enter-command)
  (import-command geiser-sonde--import-command)
  (exit-command geiser-sonde--exit-command)
  (find-symbol-begin geiser-sonde--symbol-start)
  (display-error geiser-sonde--display-error)
  (check-buffer geiser-sonde--guess)
  (case-sensitive t))

(geiser-activate-implementation 'sonde)
(advice-add 'geiser-debug--send-region :around #'geiser-sonde--note-region)
(advice-add 'geiser-debug--expand-region :around #'geiser-sonde--expand-unwrapped)
(advice-add 'geiser-con--req-form :around #'geiser-sonde--read-answer)
(advice-add 'geiser-eval--send/wait :around #'geiser-sonde--send-paused)
(advice-add 'geiser-autodoc--get-signatures :before-while #'geiser-sonde--may-autodoc-p)
(add-to-list 'auto-mode-alist '("\\.sl[ds]\\'" . scheme-mode) t)
(add-hook 'scheme-mode-hook #'geiser-sonde--mark-buffer)

(provide 'geiser-sonde)
;;; geiser-sonde.el ends here
