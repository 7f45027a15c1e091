"""The forms that random programs are made of. A form is Scheme text, in which `$name` is a fresh
variable and `{KIND VARIABLE...}` is a hole, whose expression may use those variables too.

    {number}    an expression whose first value is nearly always a number
    {leaf}      a variable or a constant
    {values}    an expression with any number of values
    {several}   an expression with at least one
    {result}    a {number}, {values} or {several}, whichever the form itself stands for
    {test}      a condition
    {handler}   a {result} that runs in an exception handler, before any unwinding
    {declined}  a {result} in the body of a `guard` that may raise again
    {assigned}  a variable to assign
    {observed}  a procedure to put hooks on

Any other kind is a key of WORDS, or is named after its table, as {route} is.
"""

WORDS = {
    "unary": ["-", "abs", "1+", "1-", "inexact", "tame", "square", "unwrap", "floor", "round"],
    "ring": ["+", "+", "-", "-", "*"],
    "binary": ["+", "+", "-", "-", "*", "min", "max", "/"],
    "integer": ["quotient", "floor-quotient", "remainder", "modulo", "logand", "logxor", "logior"],
    "order": ["<", ">", "=", "<=", ">="],
    "relation": ["eqv?", "equal?", "ordered?", "either", "counts-to?"],
    "sign": ["zero?", "positive?", "negative?", "pair?", "not", "number?", "exact-integer?",
             "exact?"],
    "period": ["3", "7", "20"],
    "tag": ["'a", "'a", "'b"],
    "key": ["'red", "'blue"],
    "parameter": ["p", "q"],
    "scale": ["1e-30", "-1e-200", "1e30", "-1e200"],
    "eq": ["eq?", "eq?", "same?", "call eq?"],
}

# ---- Numbers and data

TESTS = [
    "({order} {number} {number})", "({relation} {number} {number})", "({sign} {number})",
    "(not ({relation} {number} {number}))", "({order} {number} {number} {leaf})",
]

JOINED_TESTS = [
    "(and {test} {test})", "(or {test} {test})", "(not (or {test} {test}))",
    "(let (($t (and {test} {test}))) (eq? $t #f))",
]

ARITHMETIC = [
    "({unary} {number})", "({binary} {number} {number})", "({ring} {number} {number})",
    "({ring} {number} {number} {number})", "(if {test} {number} {number})",
    "(or (and {test} {number}) {number})",
]

DIVISION = ["({integer} {number} {number})"]

CLOSURES = [
    "(let (($f (lambda ($x) {number $x}))) (- ($f {number}) (call $f {leaf})))",
    "(call/cc (lambda ($k) (+ 1 (if {test} ($k {number}) {leaf}))))",
    "(call-with-values (lambda () (values {number})) (lambda ($x) {number $x}))",
    "(call-with-values (lambda () (values {number} {leaf})) (lambda ($x . _) $x))",
    "(call-with-values (lambda () (call values {number} {leaf})) (lambda ($x _) $x))",
    "(call-with-values (lambda () (call + {number} {leaf})) (lambda ($x) {number $x}))",
    "(vector-ref (make-vector 3 {number}) 2)",
    "(dynamic-wind list (lambda () {number}) (lambda () (set! shared (tame {leaf}))))",
    "(let-values ((($x $y) (values {number} {leaf}))) (- $x $y))",
    """(let* (($state (list #f 0)) ($x (call/cc (lambda ($k) (set-car! $state $k) {number}))))
         (set-car! (cdr $state) (+ (cadr $state) 1))
         (if (< (cadr $state) 3) ((car $state) (+ $x {leaf})) $x))""",
    "(apply + (map (lambda ($x) {number $x}) (list {number} {leaf})))",
    "(apply (lambda ($x) {number $x}) (list {number}))",
    "(call (if {test} - abs) {number})",
    "(call (if {test} (if {test} {leaf} -) abs) {number})",
    "(begin (for-each (lambda ($x) {number $x}) (list {number} {leaf})) {leaf})",
]

DATA = [
    "(car (cons {number} {number}))", "(cadr (list {number} {number}))",
    "(cell-b (make-cell {number} {number}))",
    "(let (($c (make-cell 0 {number}))) (set-cell-a! $c {number}) (cell-a $c))",
    "(begin (vector-set! table {index} (tame {number})) {number})", "(vector-ref table {index})",
    "(begin (bytevector-u8-set! bytes {index} {index}) (bytevector-u8-ref bytes 1))",
    "(char->integer (string-ref text {index}))",
    """(let* (($p (cons {number} 1)) ($v (vector $p $p)) ($x {number}))
         (+ $x (car (vector-ref $v 1))))""",
    "(begin (toggle! {period} {observed}) {number})",
    "(begin (set! shared (tame {number})) {number})", "(+ shared {number})",
    "(begin (set! {assigned} (tame {number})) {number})",
]

INDEXES = ["1", "(if {test} 0 3)"]

# ---- Control

JUMPS = [
    "(yield {tag} {number})", "(yield {tag} {leaf})", "(raise-continuable (tame {number}))",
    "(raise-continuable (tame {leaf}))", "(log! ({parameter}))",
    "(begin (log! (yield {tag} {leaf})) (raise-continuable (tame ({parameter}))))",
    "(+ (raise-continuable (tame {leaf})) (raise-continuable (tame {number})))",
]

FAILURES = [
    "(if {test} (raise (list {leaf})) {result})", "(if {test} (throw {key} {leaf}) {result})",
    "(if {test} (vector-ref table 4) {result})", "(if {test} (error \"failed:\" {leaf}) {result})",
]

EXTENTS = [
    "(dynamic-wind (lambda () (log! '$in)) (lambda () {result}) (lambda () (log! '$out)))",
    """(dynamic-wind (lambda () (log! (list '$in (p) (q)))) (lambda () {result})
                     (lambda () (log! (list '$out (p) (q))) (values)))""",
    "(parameterize (({parameter} {number})) {result})",
    "(parameterize ((p {leaf}) (q {leaf})) (log! {number}) (log! (p)) {result})",
    "(with-fluids ((fluid {number})) (log! {number}) (log! (fluid-ref fluid)) {result})",
    "(let/ec $k (log! (if {test} (call-with-values (lambda () {result}) $k) 0)) {result})",
    """(call/cc (lambda ($k)
                  (resuming {tag} (lambda () (call-with-values (lambda () {result}) $k)))))""",
    """(dynamic-wind (lambda () (log! '$in) {number})
                     (lambda () {result}) (lambda () (log! '$out)))""",
    "(dynamic-wind (lambda () (log! '$in)) (lambda () {result}) (lambda () (log! '$out) {values}))",
]

HANDLERS = [
    """(with-exception-handler
         (lambda ($e) (let (($x (handled $e))) (log! (list '$handler $x (p))) {handler $x}))
         (lambda () {result}))""",
    """(with-exception-handler
         (lambda ($e) (log! '$handler) (yield {tag} (handled $e)))
         (lambda () {result}))""",
    """(with-exception-handler
         (lambda ($e) (log! '$handler) (raise-continuable (yield {tag} (handled $e))))
         (lambda () {result}))""",
    """(with-exception-handler (lambda ($e) (let (($x (payload $e))) {result $x}))
                               (lambda () {result}) #:unwind? #t)""",
    "(guard ($e (#t (let (($x (payload $e))) (log! '$guard) {result $x}))) {result})",
    "(guard ($e ((pair? $e) (log! '$guard) {result})) {declined})",
    "(guard ($e ((and (number? $e) (< $e 2) $e) => (lambda ($x) {result $x}))) {declined})",
    "(catch {key} (lambda () {result}) (lambda (_ $x) (log! '$catch) {result $x}))",
    "(catch #t (lambda () {result}) (lambda _ (log! '$catch) {result}))",
    "(or (false-if-exception {number}) {result})",
]

PROMPTS = [
    "(resuming {tag} (lambda () {result}))",
    "(call-with-prompt {tag} (lambda () {result}) (lambda ($k $x) {result $x}))",
    "(call-with-prompt {tag} (lambda () {result}) (lambda ($k $x) ($k {number $x})))",
    "(call-with-prompt {tag} (lambda () {result}) (lambda ($k $x) ($k $x {leaf})))",
    "(call-with-prompt {tag} (lambda () {result}) (lambda ($k $x) ($k $x) ($k {number $x})))",
    """(call-with-prompt {tag} (lambda () {result})
         (lambda ($k $x) (parameterize (({parameter} {leaf})) ($k $x))))""",
    """(call-with-prompt {tag} (lambda () {result})
         (lambda ($k $x)
           (dynamic-wind (lambda () (log! '$in)) (lambda () ($k $x)) (lambda () (log! '$out)))))""",
    """(call-with-prompt {tag} (lambda () {result})
         (lambda ($k $x)
           (with-exception-handler (lambda ($e) (log! '$handler) (payload $e))
                                   (lambda () ($k $x)))))""",
    """(call-with-prompt {tag} (lambda () {result})
         (lambda ($k $x) (guard ($e (#t (log! '$guard) (payload $e))) ($k $x))))""",
    "(call-with-prompt {tag} (lambda () {number}) (lambda ($k $x) ($k (log! ($k $x)))))",
    "(reset (log! (shift $k ($k {leaf}) ($k {number}))) {result})",
]

# ---- Multiple values

SEVERAL = [
    "(values {number})", "(values {number} {number})", "(values {leaf} #f {leaf})",
    "(one {number})", "(two {number} {leaf})", "(one-or-two {leaf} {leaf})",
    "(apply values (list {number} {leaf}))", "(call values {leaf} {number} {leaf})",
    "(floor/ (natural {number}) -3)", "(truncate/ (natural {number}) 7)",
    "(exact-integer-sqrt (natural {number}))", "(call/cc (lambda ($k) ($k {number} {leaf})))",
    "(if {test} (two {leaf} {leaf}) {number})",
]

NO_VALUES = [
    "(values)", "(none)", "(apply values '())", "(call/cc (lambda ($k) ($k)))",
    "(if {test} (values) {number})",
]

# These hand on all the values of a {result}.
TAILS = [
    "(if {test} {result} {result})", "(begin {values} {result})", "(and {leaf} {result})",
    "(or (not {number}) {result})", "(let (($x {number})) {result $x})",
    "(apply (lambda ($x) {result $x}) (list {number}))", "(call (lambda () {result}))",
    "(call-with-values (lambda () {result}) values)",
    "(do (($i 0 (+ $i 1)) ($x {leaf} {number $i})) ((= $i 2) {result $x}) {values $x})",
    "(let $loop (($i 0)) (if (< $i 2) ($loop (values (+ $i 1) $i)) {result $i}))",
    "(case {number} ((0 1) {result}) (else {result}))",
    "(cond ({number} => (lambda ($x) {result $x})) (else 0))",
    "(when {leaf} {result})", "(and=> {number} (lambda ($x) {result $x}))",
    "((compose values (lambda ($x) {result $x})) {leaf})",
    "(call-with-port (open-input-string text) (lambda (_) {result}))",
    "(with-input-from-string text (lambda () {result}))",
    "(begin (toggle! {period} {observed}) {result})",
]

RECEIVERS = [
    "(call-with-values (lambda () {values}) tally)",
    """(call-with-values (lambda () {values})
                         (case-lambda (() 0) (($x) $x) (($x $y . _) (log! $y) $x)))""",
    "(receive $all {values} (apply tally $all))",
    "(receive ($x . $rest) {several} (log! $rest) {number $x})",
    "(let-values ((($x . $rest) {several}) ($all {values})) (log! (cons $rest $all)) {number $x})",
    "(let*-values ((($x $y) (floor/ (natural {number}) 3)) (($z) (one $y))) {number $x $y $z})",
    "(let () (define-values ($x . $rest) {several}) (log! $rest) {number $x})",
    "(let () (define-values ($x $y) (two {number} {leaf})) (set! $y {several}) (log! $y) $x)",
    "(catch #t (lambda () (receive ($x $y) {values} (log! $y) $x)) (lambda _ -2))",
]

# Each of these takes one value from its {several}, and writes what became of it.
SINGLE_CONTEXTS = [
    "(log! {several})", "({ring} {several} {several})", "(car (log! (list {several} {several})))",
    "(let (($x {several})) (log! $x) {number $x})",
    "(let (($x 0)) (set! $x {several}) (receive $all $x (apply tally $all)))",
    "(let () (define $x {several}) (receive $all $x (apply tally $all)))",
    "(letrec (($f (lambda () $x)) ($x {several})) (receive $all ($f) (apply tally $all)))",
    "(receive $all (or {several} 0) (apply tally $all))",
    "(receive $all (cond ({several}) (else 0)) (apply tally $all))",
    "(receive $all (values {several}) (apply tally $all))",
    "(receive $all ((lambda ($x) $x) {several}) (apply tally $all))",
    "(receive $all (force (delay (car (list {several})))) (apply tally $all))",
    "(if (values {test} {leaf}) {number} {number})", "(if (call values #f {leaf}) 1 {number})",
    "(or (two #f {leaf}) (and (two {test} #f) {number}) 0)",
    "((two - {leaf}) {number})", "(vector-ref (log! `#(,{several} ,@(two '(1) 2))) 0)",
    "(let $loop (($i 0) ($x {several})) (if (< $i 3) ($loop (+ $i 1) {several $x}) (log! $x)))",
    "(car (log! (map (lambda ($x) {several $x}) (list {leaf} {leaf}))))",
    "(car (log! (map floor/ (list (natural {number}) 7) '(2 3))))",
    "(vector-ref (log! (vector-map (lambda ($x) {several $x}) (vector {leaf} {leaf}))) 1)",
    "(log! (fold (lambda ($x $y) {several $x $y}) {leaf} (list {leaf} {leaf})))",
    "(if (any (lambda ($x) (two {test $x} $x)) (list {leaf} {leaf})) 1 0)",
    "(begin (for-each (lambda ($x) {values $x}) (list {leaf} {leaf})) {number})",
    "(parameterize ((p {several})) (receive $all (p) (apply tally $all)))",
    "(catch #t (lambda () (log! {values})) (lambda _ -2))",
    "(catch #t (lambda () (let (($x {values})) {leaf})) (lambda _ -2))",
    "(catch #t (lambda () (if {values} 1 2)) (lambda _ -2))",
    "(catch #t (lambda () (length (map (lambda ($x) {values $x}) '(1 2)))) (lambda _ -2))",
]

# ---- The identity of floats that are too small or too large for a word

BOXED = ["(* (moderate {number}) {scale})", "(tiny {leaf})", "{scale}"]

# These give `x` itself, or at times `minus-x`.
ROUTES = [
    "x", "(if {test} x minus-x)", "(if {test} {route} {route})", "(begin {number} {route})",
    "(let $loop (($i 0) ($y {route})) (if (< $i 2) ($loop (+ $i 1) $y) $y))",
    "(do (($i (if {test} 0 1) (+ $i 1)) ($y minus-x $z) ($z x $y)) ((= $i 3) $y))",
    "(do (($i 0 (+ $i 1)) ($y 0.5 (if (= $i 1) {route} (* $y 2.0)))) ((= $i 2) $y))",
    "(car (list {route}))", "(cell-b (make-cell 0 {route}))", "(unwrap {route})",
    "(call values {route})", "(receive (_ $y) (two 0 {route}) $y)", "((lambda () {route}))",
    "(let (($y 0.5)) (set! $y {route}) $y)", "(call/cc (lambda ($k) ($k {route})))",
]

# These give an equal float, for which R7RS leaves the answer of `eq?` open.
COPIES = ["(* {route} 1.0)", "(- (- {route}))", "(string->number (number->string {route}))"]

COMPARISONS = [
    "(if ({eq} {route} {route}) 1 0)",
    "(let (($kept (list x))) (if ({eq} {route} (car $kept)) 1 0))",
    "(length (or (memq {route} (list 1.5 {route} 'a x)) '()))",
    "(cdr (or (assq {route} (list (cons {route} 1) (cons x 2))) '(0 . 0)))",
    "(length (delq {route} (list x {route} 2.5)))",
    """(let (($table (make-hash-table)))
         (hashq-set! $table {route} 1)
         (hashq-set! $table {route} 2)
         (+ (hashq-ref $table {route} 0) (* 10 (hash-count (const #t) $table))))""",
]

IDENTITIES = [f"(let* ((x {{boxed}}) (minus-x (- x))) (log! {form}))" for form in COMPARISONS]
