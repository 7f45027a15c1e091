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

(define (gethostbyname name) (gethost name))
(define (gethostbyaddr address) (gethost address))
(define (gethostent) (gethost))
(define sethostent (lambda* (#:optional stay-open?) (sethost stay-open?)))
(define (endhostent) (sethost))

(define (getnetbyname name) (getnet name))
(define (getnetbyaddr number) (getnet number))
(define (getnetent) (getnet))
(define setnetent (lambda* (#:optional stay-open?) (setnet stay-open?)))
(define (endnetent) (setnet))

(define (getprotobyname name) (getproto name))
(define (getprotobynumber number) (getproto number))
(define (getprotoent) (getproto))
(define setprotoent (lambda* (#:optional stay-open?) (setproto stay-open?)))
(define (endprotoent) (setproto))

(define (getservbyname name protocol) (getserv name protocol))
(define (getservbyport port protocol) (getserv port protocol))
(define (getservent) (getserv))
(define setservent (lambda* (#:optional stay-open?) (setserv stay-open?)))
(define (endservent) (setserv))
