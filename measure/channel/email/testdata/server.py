"""An SMTP server on a free loopback port. It prints the port, and then each mail as a line of JSON.

Usage: server.py plain|starttls|tls|login PEM_FILE
"""
import asyncio
import json
import ssl
import sys

from aiosmtpd.smtp import SMTP, AuthResult

mode, pem = sys.argv[1:]
tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
tls.load_cert_chain(pem)


class Handler:
    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("gone@"):
            return "550 no such user"
        if address.startswith("busy@"):
            return "451 try later"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        mail = {"from": envelope.mail_from, "to": envelope.rcpt_tos, "text": envelope.content.decode()}
        print(json.dumps(mail), flush=True)
        return "250 OK"


def authenticate(server, session, envelope, mechanism, given):
    if given.password == b"p@ss/word":
        return AuthResult(success=True)
    return AuthResult(success=False, handled=False, message="535 not " + given.password.decode())


def session():
    return SMTP(
        Handler(), hostname="localhost", authenticator=authenticate, auth_required=mode != "plain", auth_require_tls=False,
        tls_context=tls if mode in ("starttls", "login") else None, auth_exclude_mechanism=["PLAIN"] if mode == "login" else None,
    )


async def main():
    server = await asyncio.get_running_loop().create_server(session, "127.0.0.1", 0, ssl=tls if mode == "tls" else None)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


asyncio.run(main())
