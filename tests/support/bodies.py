"""Request bodies, built by hand."""

MULTIPART = "multipart/form-data; boundary=x"


def part(name, value, headers=""):
    head = f'--x\r\nContent-Disposition: form-data; name="{name}"{headers}\r\n\r\n'
    return head.encode() + value + b"\r\n"


def multipart(*parts):
    return b"".join(parts) + b"--x--\r\n"
