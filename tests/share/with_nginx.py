"""nginx takes a page by WebDAV, and serves it to a browser."""

import os
import socket
import subprocess
from pathlib import Path

from tests.export.recordings import PROGRAMS
from tests.share.common import SharingCase

CONFIGURATION = """
daemon off; master_process off; pid nginx.pid; error_log errors.log;
events {{}}
http {{
  access_log off;
  types {{ text/html html; }}
  client_body_temp_path temporary; proxy_temp_path temporary; fastcgi_temp_path temporary;
  uwsgi_temp_path temporary; scgi_temp_path temporary;
  server {{
    listen 127.0.0.1:{0};
    listen 127.0.0.1:{1} ssl;
    ssl_certificate certificate.pem; ssl_certificate_key key.pem;
    root site;
    location /runs/ {{
      dav_methods PUT; create_full_put_path on; client_max_body_size 100m;
      limit_except GET {{ auth_basic runs; auth_basic_user_file users; }}
    }}
    location /small/ {{ dav_methods PUT; client_max_body_size 1k; }}
  }}
}}
"""


class Nginx(SharingCase):
    def reserve_port(self):
        """The system gives it to no one else, yet nginx can listen on it."""
        holder = self.enterContext(socket.socket())
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        return holder.getsockname()[1]

    def setUp(self):
        super().setUp()
        ports = self.reserve_port(), self.reserve_port()
        self.plain, self.secure = f"http://127.0.0.1:{ports[0]}", f"https://127.0.0.1:{ports[1]}"
        subprocess.run(
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test "
            "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem".split(),
            cwd=self.folder, check=True, capture_output=True)
        self.write("users", b"ada:{PLAIN}secret\n")
        self.write(".netrc", b"machine 127.0.0.1 login ada password secret\n")
        self.write("nginx.conf", CONFIGURATION.format(*ports).encode())
        nginx = self.enterContext(subprocess.Popen(
            ["/usr/sbin/nginx", "-p", self.folder, "-c", "nginx.conf", "-e", "errors.log"]))
        self.addCleanup(nginx.kill)
        self.eventually(lambda: (self.folder / "nginx.pid").exists() or nginx.poll() is not None)
        self.assertIsNone(nginx.poll(), self.read("errors.log"))

    def test_the_link_opens_in_a_browser(self):
        self.sonde("profile", "--mode", "alloc", "-o", "run.sonde", PROGRAMS / "mixed.scm", "10")
        link = self.sonde("upload", "run.sonde", "--to", f"{self.plain}/runs/today/").stdout
        self.assertEqual(link, f"{self.plain}/runs/today/run.html\n")
        finished = subprocess.run(
            ["node", "--test-reporter=spec", Path(__file__).parent / "uploaded.js", "chromium",
             link.strip(), self.folder / "run.sonde"],
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8")
        self.assertEqual(finished.returncode, 0, finished.stdout)

    def test_certificates_are_verified(self):
        command = "upload", self.make_up(10), "--to", f"{self.secure}/runs/"
        self.assertIn("certificate", self.refused(*command))
        self.assertFalse((self.folder / "site").exists())
        self.sonde(*command, "--cacert", "certificate.pem")
        self.assertIn(b"<script", self.read("site/runs/run.html"))

    def test_refusals(self):
        command = "upload", self.make_up(10), "--to"
        self.assertIn("405 Not Allowed", self.refused(*command, f"{self.plain}/"))
        self.assertIn("Entity Too Large", self.refused(*command, f"{self.plain}/small/"))
        os.remove(self.folder / ".netrc")
        self.assertRegex(self.refused(*command, f"{self.plain}/runs/"),
                         "401 Authorization Required.*--help for credentials")
