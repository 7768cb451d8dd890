"""Who is let in, and what is refused before it is read."""

import contextlib
import re
import socket
import ssl

import service
import support

EVERYTHING = sorted(service.OPERATIONS) + [("GET", "/"), ("GET", "/app.js"), ("GET", "/none"),
                                           ("OPTIONS", "/api/people"), ("GET", "/../")]


class Guard(service.TestCase):
    def log_in(self, running):
        reply = running.request("GET", f"/?token={running.token}", headers={})
        self.assertEqual((reply.status, reply.headers["Location"]), (303, "./"))
        self.cookie = reply.headers["Set-Cookie"]
        return {"Cookie": 'other="a, b"; ' + self.cookie.split(";")[0]}

    def test_nothing_is_shown_without_the_token(self):
        running = self.serve()
        for method, path in EVERYTHING:
            with self.subTest(f"{method} {path}"):
                reply = running.request(method, re.sub(r"\{\w+\}", "1", path), headers={})
                self.assertEqual(reply.status, 401)
        for headers in ({"Authorization": "Bearer "}, {"Authorization": running.token},
                        {"Authorization": f"Bearer {running.token[:-1]}"},
                        {"Cookie": self.log_in(running)["Cookie"][:-1]}):
            self.assertEqual(running.request("GET", "/api/status", headers=headers).status, 401)
        in_query = running.request("GET", f"/api/status?token={running.token}", headers={})
        self.assertEqual(in_query.status, 401)

    def test_the_cookie_serves_only_the_page_itself(self):
        running = self.serve()
        cookie = self.log_in(running)
        self.assertIn("HttpOnly", self.cookie)
        self.assertNotIn(running.token, self.cookie)
        for headers, status in [({}, 200),
                                ({"Origin": running.url.rstrip("/")}, 200),
                                ({"Sec-Fetch-Site": "same-origin", "Origin": "https://proxy"}, 200),
                                ({"Origin": "http://127.0.0.1:1"}, 403),
                                ({"Origin": "null"}, 403),
                                ({"Sec-Fetch-Site": "same-site"}, 403),
                                ({"Sec-Fetch-Site": "cross-site"}, 403)]:
            with self.subTest(headers):
                reply = running.request("GET", "/api/people", headers=cookie | headers)
                self.assertEqual(reply.status, status)
                self.assertEqual(reply.headers["Cross-Origin-Resource-Policy"], "same-origin")
                self.assertIsNone(reply.headers["Access-Control-Allow-Origin"])
        linked = running.request("GET", "/", headers=cookie | {"Sec-Fetch-Site": "cross-site"})
        self.assertEqual(linked.status, 200)
        self.assertIn("frame-ancestors 'none'", linked.headers["Content-Security-Policy"])

    def flood(self, running):
        statuses = [running.request("GET", "/api/status", headers={"Authorization": f"Bearer {i}"})
                    .status for i in range(30)]
        self.assertEqual(statuses, [401] * 20 + [429] * 10)
        return running.request("GET", "/api/status").status

    def test_a_flood_of_wrong_tokens_does_not_shut_out_the_owner(self):
        self.assertEqual(self.flood(self.serve()), 200)

    def test_a_flood_cannot_find_a_short_token(self):
        (self.scratch / "token").write_text("secret\n")
        self.assertEqual(self.flood(self.serve()), 429)

    def test_connections_that_are_left_open_or_closed_use_nothing_up(self):
        running = self.serve(before=["prlimit", "--nofile=400"])
        running.call("GET", "status")
        n_handles = running.count_handles()
        address = "127.0.0.1", running.connect().port
        with contextlib.ExitStack() as silent:
            for _ in range(500):
                silent.enter_context(socket.create_connection(address))
            for _ in range(20):
                running.call("GET", "status")
        service.wait_for(lambda: running.count_handles() <= n_handles + 4, "handles to be closed")

    def test_a_body_is_refused_before_it_has_come(self):
        running = self.serve()
        token = f"Authorization: Bearer {running.token}\r\n"
        for path, headers, body, status in [
            ("faces", token + "Content-Length: 50000001\r\n", b"x", 413),
            ("faces", token + "Content-Length: 50000001\r\nExpect: 100-continue\r\n", b"", 413),
            ("undo", token + "Content-Length: 1000001\r\n", b"x", 413),
            ("undo", token + "Transfer-Encoding: chunked\r\n", b"ffffff\r\n" + bytes(1100000), 413),
            ("faces", "Content-Length: 1000\r\n", b"x", 401),
            ("../..", "Transfer-Encoding: chunked\r\n", b"", 401),
        ]:
            with self.subTest(headers), socket.create_connection(
                    ("127.0.0.1", running.connect().port), service.PATIENCE_S) as peer:
                head = f"POST /api/{path} HTTP/1.1\r\nHost: h\r\n{headers}\r\n"
                peer.sendall(head.encode() + body)
                self.assertRegex(peer.recv(4096), rb"^HTTP/1.1 %d " % status)

        # A client that reads only once it has sent everything hears too.
        self.assertIn("50 MB", running.call("POST", "faces", bytes(50000001), 413)["error"])
        running.call("POST", "faces", bytes(50000000), 422)

    def test_sighup_takes_up_a_new_token_and_ends_the_old_ones_streams(self):
        running = self.serve()
        cookie, events = self.log_in(running), self.listen(running)
        (self.scratch / "token").write_text("\n")
        self.assertIn("token-file: ", running.reload())
        running.call("GET", "status")

        (self.scratch / "token").unlink()
        running.reload()
        self.assertIsNone(events.next("none"))
        self.assertEqual(running.request("GET", "/api/status", headers=cookie).status, 401)
        running.call("GET", "status", status=401)
        running.token = running.process.stdout.readline().split("token=")[1].strip()
        running.call("GET", "status")

    def make_certificate(self):
        self.run_program("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                         "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=test", "-addext",
                         "subjectAltName=IP:127.0.0.1", "-keyout", "key.pem", "-out", "cert.pem")
        return ssl.create_default_context(cafile=self.scratch / "cert.pem")

    def test_tls_and_a_renewed_certificate(self):
        running = self.serve(keys="tls-certificate=cert.pem\ntls-key=key.pem",
                             tls=self.make_certificate())
        self.assertTrue(running.url.startswith("https://"))
        self.log_in(running)
        self.assertIn("; Secure", self.cookie)
        running.call("POST", "undo", bytes(1000001), 413)

        running.tls = self.make_certificate()
        self.assertRaises(ssl.SSLError, running.call, "GET", "status")
        running.reload()
        running.call("GET", "status")


if __name__ == "__main__":
    support.main()
