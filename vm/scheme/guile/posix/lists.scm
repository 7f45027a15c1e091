;;; The C library's names for looking in the system's lists, of users, hosts and the like. The
;;; procedures that do so are in users.c and hosts.c of vm/builtins/guile/posix/.

(define (getpwnam name) (getpw name))
(define (getpwuid number) (getpw number))
(define (getpwent) (getpw))
(define (setpwent) (setpw #t))
(define (endpwent) (setpw #f))

(define (getgrnam name) (getgr name))
(define (getgrgid number) (getgr number))
(define (getgrent) (getgr))
(define (setgrent) (setgr #t))
(define (endgrent) (setgr #f))
