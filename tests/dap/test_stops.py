"""Breakpoints, steps, frames and values, through `sonde dap`."""

from tests.dap.editing import SHOP, SPIN, Editing, line_of, places, values

MODES = [[], ["--jit=eager", "--stress=deoptimize"], ["--stress=collect,stack"],
         ["--jit=eager", "--stress=notes,stack,visits"]]


class Breakpoints(Editing):
    def test_stopping_and_stepping_in_every_mode(self):
        for options in MODES:
            with self.subTest(options):
                self.stop_and_step(options)

    def stop_and_step(self, options):
        client = self.debug(SHOP, {"line": line_of("tax"), "condition": "(= price 4)"},
                            {"line": line_of("add"), "logMessage": "{(item-name (car rest))}: "
                                                                   "{amount} {\"more\"}"},
                            options=options)
        frames = client.frames()
        self.assertEqual(places(frames), [
            ("cost", line_of("tax")), ("charge (tail caller)", line_of("charge")),
            ("total", line_of("amount")), ("show", line_of("show")),
            ("top level", line_of("main"))])
        self.assertEqual(values(client.scope(frames[0])),
                         {"item": "#<<item> name: jam price: 4>", "price": "4"})
        self.assertEqual(values(client.scope(frames[0], "Globals")), {"tax": "2"})
        self.assertEqual(client.ask("scopes", frameId=frames[1]["id"]), {"scopes": []})
        client.ask("evaluate", expression="(set! price 10)", frameId=frames[0]["id"])
        client.ask("stepOut", threadId=1)
        top = client.frames()[0]
        self.assertEqual(values(client.scope(top, "Returned")), {"cost": "20"})
        client.ask("continue", threadId=1)
        self.assert_ends(client, stdout="36\n", stderr="",
                         console="tea: 6 more\njam: 20 more\noil: 10 more\n")

    def test_a_breakpoint_that_fails_leaves_the_others(self):
        client = self.debug(SHOP, {"line": 1, "condition": "(= 1"}, {"line": "x"},
                            {"line": 1, "logMessage": "{open"}, {"line": line_of("show")},
                            {"line": line_of("tax"), "condition": "(car price)"},
                            {"line": line_of("add"), "logMessage": "{nothing}"})
        self.assertEqual([each["verified"] for each in self.breakpoints], [False] * 3 + [True] * 3)
        self.assertIn('"line"', self.breakpoints[1]["message"])
        self.assertFalse(client.break_at(self.folder / "missing.scm", {"line": 1})[0]["verified"])
        self.assertEqual(client.frames()[0]["name"], "show")
        client.ask("continue", threadId=1)
        self.assert_ends(client, stdout="24\n")
        self.assertRegex(client.output["console"], r"^.*condition .* failed.*car: .*\n"
                                                   r".*message .* failed.*nothing\n$")

    def test_no_line_of_a_log_point_is_lost(self):
        client = self.debug("(do ((i 0 (+ i 1))) ((= i 5000))\n(list i))",
                            {"line": 2, "logMessage": "{i}"})
        self.assert_ends(client, console="".join(f"{i}\n" for i in range(5000)))

    def test_set_while_hot_code_runs(self):
        client = self.debug("(define (work i)\n(* i 2))\n"
                            "(do ((i 0 (+ i 1))) (#f) (work i) (if (= i 100000) (display i)) "
                            "(if (= i 100000) (newline)))")
        client.await_output("stdout", "100000")
        client.break_at(self.program, {"line": 2})
        frames = client.frames()
        self.assertEqual(places(frames), [("work", 2), ("top level", 3)])
        self.assertGreater(int(client.scope(frames[0])["i"]["value"]), 100000)

    def test_entry_is_in_the_programs_own_file(self):
        (self.folder / "lib").mkdir()
        (self.folder / "lib/m.scm").write_text(
            "(define-module (m) #:export (twice))\n(define two (+ 1 1))\n"
            "(define (twice x)\n(* two x))")
        client = self.debug("(use-modules (m) (ice-9 match))\n(display (twice 4))",
                            loadPath=["lib"], stopOnEntry=True)
        self.assertEqual(places(client.frames()), [("top level", 2)])
        client.ask("stepIn", threadId=1)
        top = client.frames()[0]
        self.assertEqual(top["source"]["path"], str(self.folder / "lib/m.scm"))
        self.assertEqual(client.ask("evaluate", expression="(list two x)",
                                    frameId=top["id"])["result"], "(2 4)")

    def test_without_debugging(self):
        client = self.debug("(display 1)\n(car 0)", {"line": 1}, filters=["raised", "uncaught"],
                            noDebug=True, stopOnEntry=True)
        self.assert_ends(client, 1, stdout="1")

    def test_lines_and_columns_from_zero_in_utf_16(self):
        program = self.folder / "main.scm"
        program.write_text('(newline)\n(list "😀é" (newline))\n(newline)', encoding="utf-8")
        client = self.adapter()
        client.ask("initialize", adapterID="sonde", linesStartAt1=False, columnsStartAt1=False)
        client.ask("launch", program=str(program))
        self.assertEqual(client.break_at(program, {"line": 1})[0]["line"], 1)
        client.ask("configurationDone")
        top = client.frames()[0]
        self.assertEqual((top["line"], top["column"]), (1, 12))


class Errors(Editing):
    FAILING = ("(define (first x)\n(+ 1 (car x)))\n"
               "(guard (e (#t (display 'caught)))\n(raise 'mine))\n(first 5)")

    def test_uncaught(self):
        client = self.debug(self.FAILING)
        frames = client.frames()
        self.assertEqual(places(frames), [("car", 2), ("first", 2), ("top level", 5)])
        self.assertEqual(values(client.scope(frames[0])), {"x": "5"})
        self.assertEqual(values(client.scope(frames[0], "Arguments")), {"[0]": "5"})
        client.ask("next", threadId=1)
        self.assert_ends(client, 1, stdout="caught")
        self.assertIn("car: expected a pair", client.output["stderr"])

    def test_every_raise(self):
        for options in MODES:
            client = self.debug(self.FAILING, filters=["raised"], options=options)
            top = client.frames()[0]
            self.assertEqual(top["line"], 4)
            self.assertEqual(values(client.scope(top, "Raised")), {"condition": "mine"})
            self.assert_refused(client, "cdr: expected", "evaluate", expression="(cdr 0)")
            client.ask("next", threadId=1)
            self.assertEqual(client.frames()[0]["line"], 3)
            client.ask("continue", threadId=1)
            self.assertEqual(places(client.frames())[:2], [("car", 2), ("first", 2)])
            client.ask("continue", threadId=1)
            self.assert_ends(client, 1, stdout="caught")

    def test_none(self):
        self.assert_ends(self.debug(self.FAILING, filters=[]), 1)

    def test_fault_in_the_text(self):
        client = self.debug("(newline)\n(let ((x)) x)")
        self.assertEqual(places(client.frames())[0], ("(syntax error)", 2))

    def test_a_deep_stack_comes_in_pages(self):
        client = self.debug("(define (down n) (if (= n 0) (error \"bottom\") (+ (down (- n 1)) n)))"
                            "(down 100000)")
        self.assertEqual(places(client.frames())[999:], [("down", 1), ("(older frames)", 0)])
        page = client.ask("stackTrace", threadId=1, startFrame=5000, levels=2)["stackFrames"]
        self.assertEqual([client.scope(frame)["n"]["value"] for frame in page], ["5000", "5001"])

    def test_stack_limit(self):
        client = self.debug("(define (down n) (+ 1 (down n)))\n(down 0)",
                            filters=["raised", "uncaught"], options=["--stack-limit=4M"])
        self.assertEqual(client.frames(levels=1)[0]["name"], "down")
        client.ask("continue", threadId=1)
        self.assert_ends(client, 1)


class Values(Editing):
    def test_opening_each_kind(self):
        for options in ([], ["--stress=collect"]):
            client = self.debug(SHOP, {"line": line_of("show")}, options=options)
            local = client.scope(client.frames()[0])
            opened = {name: values(client.parts(local[name])) for name in local if name != "big"}
            self.assertEqual(opened.pop("items")["[2]"], "#<<item> name: oil price: 5>")
            self.assertEqual(list(opened.pop("table")), ["one", "(a b)"])
            self.assertEqual(opened.pop("ring")["car"], "1")
            self.assertEqual(opened, {
                "next": {"count": "7"}, "dotted": {"car": "1", "cdr": '"twö"'},
                "bytes": {"[0]": "4", "[1]": "5", "[2]": "6"},
                "grid": {f"[{i} {j}]": "0" for i in range(2) for j in range(3)}})
            entry = client.parts(client.parts(local["table"])["(a b)"])
            self.assertEqual(values(client.parts(entry["key"])), {"[0]": "a", "[1]": "b"})
            self.assertEqual(values(client.parts(client.parts(entry["value"])["[0]"])),
                             {"name": "tea", "price": "3"})

    def test_a_million_elements(self):
        client = self.debug(SHOP, {"line": line_of("show")})
        big = client.scope(client.frames()[0])["big"]
        self.assertEqual(big["indexedVariables"], 1000000)
        self.assertEqual(client.parts(big, filter="named"), {})
        self.assertEqual(list(client.parts(big, filter="indexed", start=999999, count=5)),
                         ["[999999]"])
        ranges = client.parts(big)
        self.assertEqual(len(ranges), 100)
        hundred = client.parts(ranges["[760000..769999]"])["[765400..765499]"]
        self.assertEqual(client.parts(hundred)["[765432]"]["indexedVariables"], 3)
        self.assertEqual(list(client.parts(hundred, start=99, count=9)), ["[765499]"])

    def test_a_value_that_shrinks_and_a_reference_that_is_old(self):
        client = self.debug("(define items (iota 5000))\n(newline)\n(newline)", {"line": 2})
        client.frames()
        items = client.ask("evaluate", expression="items")
        last = client.parts(items)["[4900..4999]"]
        client.ask("evaluate", expression="(set-cdr! items '())")
        self.assertEqual(client.parts(last), {})
        client.ask("next", threadId=1)
        client.frames()
        self.assert_refused(client, "nothing at this stop", "variables", **last)


class Evaluation(Editing):
    def test_in_each_frame_with_no_further_stop(self):
        client = self.debug(SHOP, {"line": line_of("tax")})
        frames = client.frames()

        def result(expression, row):
            body = client.ask("evaluate", expression=expression, frameId=frames[row]["id"])
            return body["result"]
        self.assertEqual(result("(values price (cost item))", 0), "3 6")
        self.assertEqual(result("(display (read-line)) (length rest)", 2), "3")
        self.assertEqual(result("(define (more) (+ tax 1))", 1), "")
        self.assertEqual(result("(more)", 3), "3")
        for expression, reason in (("price", "unbound"), ("(1", "never closed"), (";", "expected")):
            self.assert_refused(client, reason, "evaluate", expression=expression)
        client.break_at(SHOP)
        client.ask("continue", threadId=1)
        self.assert_ends(client, stdout="24\n", console="#<eof>")

    def test_one_that_never_ends(self):
        client = self.debug(SPIN + "(display 'done)", {"line": 2})
        client.frames()
        for command in ("cancel", "pause"):
            endless = client.send("evaluate", expression=f'(display "{command}\\n") (spin 0)')
            client.await_output("console", command)
            client.ask(command, requestId=endless, threadId=1)
            self.assertEqual(client.take("request_seq", endless)["message"], "cancelled")
        client.ask("continue", threadId=1)
        self.assert_ends(client, stdout="done")

    def test_one_that_leaves_the_stop(self):
        source = "(display (call/cc (lambda (k)\n(list k))))\n(newline)"
        client = self.debug(source, {"line": 2}, {"line": 3})
        top = client.frames()[0]
        self.assert_refused(client, "jumped", "evaluate", expression="(k 5)", frameId=top["id"])
        client.event("continued")
        self.assertEqual(client.frames()[0]["line"], 3)
        self.assert_refused(client, "ended the program", "evaluate", expression="(exit 7)")
        self.assert_ends(client, 7, stdout="5")
