"""An object store on loopback, with the faults of a real one."""

import re
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def answer(self, status, **headers):
        self.send_response(status)
        for name, value in {"Connection": "close", **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()

    def do_GET(self):
        store, name = self.server, urlsplit(self.path).path[1:]
        store.requests.append(self.path)
        self.close_connection = True
        path = store.folder / name
        status = store.status(name) or (None if path.is_file() else 404)
        if name in store.redirects:
            return self.answer(302, Location=store.redirects[name], Content_Length=0)
        if status:
            return self.answer(status, Content_Length=0)
        data = store.content(name, path.read_bytes())
        asked = re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))
        if store.chunked:
            self.answer(200, Transfer_Encoding="chunked")
            sent = data[: store.limit(name)]
            last = b"0\r\n\r\n" if sent == data else b""
            return self.wfile.write(b"%x\r\n%s\r\n%s" % (len(sent), sent, last))
        if asked and store.ranges:
            first, size = int(asked[1]), len(data)
            data = data[first : int(asked[2] or size) + 1]
            span = f"bytes {first}-{first + len(data) - 1}/{size}"
            self.answer(206, Content_Range=span, Content_Length=len(data))
        else:
            self.answer(200, Content_Length=len(data))
        return self.wfile.write(data[: store.limit(name)])


class Store(ThreadingHTTPServer):
    """Serves a folder. Tests replace its attributes to make it fail."""

    daemon_threads = True
    request_queue_size = 64

    def __init__(self, folder, certificate=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder, self.requests, self.redirects = folder, [], {}
        self.ranges, self.chunked = True, False
        self.status = lambda name: None
        self.limit = lambda name: None  # bytes after which the connection drops
        self.content = lambda name, data: data
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self.socket = context.wrap_socket(self.socket, server_side=True)
        self.url = f"http{'s' if certificate else ''}://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def handle_error(self, *_):
        """Readers hang up when they have enough."""

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
