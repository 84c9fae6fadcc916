"""A company's CAs, and certificates from them, sound or with one flaw."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.lab import layout

# Where the scenario `hardened` keeps its CAs.
FOLDER = layout.INVENTORY.parent / "company"
IS_CA = x509.BasicConstraints(True, None)


def key_usage(signs_certificates):
    return x509.KeyUsage(True, False, False, False, False, signs_certificates, True, False, False)


@dataclass
class Pair:
    cert: str
    key: str

    @property
    def private(self):
        return serialization.load_pem_private_key(self.key.encode(), None)

    def setting(self, *issuers):
        return {"cert": "".join(each.cert for each in (self, *issuers)), "key": self.key}


def issue(subject, issuer=None, days=(-1, 1825), key=None, extensions=None):
    """By default a sound CA. `days` has its start and its end, counted from now."""
    key, name = key or ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string(subject)
    above = x509.load_pem_x509_certificate(issuer.cert.encode()).subject if issuer else name
    dates = (datetime.now(UTC) + timedelta(days=each) for each in days)
    builder = x509.CertificateBuilder(above, name, key.public_key(), x509.random_serial_number(), *dates)
    builder = builder.add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), False)
    for extension in (IS_CA, key_usage(True)) if extensions is None else extensions:
        builder = builder.add_extension(extension, True)
    signed, pem = builder.sign(issuer.private if issuer else key, hashes.SHA256()), serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return Pair(signed.public_bytes(pem).decode(), private.decode())


def administrator(issuer):
    """A client certificate that would have every right in a cluster that trusts its issuer."""
    purpose = x509.ExtendedKeyUsage([x509.ExtendedKeyUsageOID.CLIENT_AUTH])
    return issue("CN=ann,O=system:masters", issuer, extensions=[purpose])


def save(name, pair, folder=FOLDER):
    """Returns the paths of the certificate and the key."""
    folder.mkdir(mode=0o700, exist_ok=True)
    paths = folder / f"{name}.crt", folder / f"{name}.key"
    for path, text in zip(paths, (pair.cert, pair.key), strict=True):
        path.write_text(text)
    return paths


def load(name):
    return Pair(*((FOLDER / f"{name}.{kind}").read_text() for kind in ("crt", "key")))
