//! Mutual TLS: the CLI passes its certificate in, and reads ours from the handshake line.

use std::sync::Arc;

use anyhow::{Context, Result};
use p521::ecdsa::signature::Verifier;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::client::danger::HandshakeSignatureValid;
use tokio_rustls::rustls::crypto::{self, WebPkiSupportedAlgorithms};
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{
    AlgorithmIdentifier, CertificateDer, InvalidSignature, PrivatePkcs8KeyDer,
    SignatureVerificationAlgorithm, UnixTime, alg_id,
};
use tokio_rustls::rustls::server::danger::{ClientCertVerified, ClientCertVerifier};
use tokio_rustls::rustls::{
    CertificateError, DigitallySignedStruct, DistinguishedName, Error, ServerConfig,
    SignatureScheme, version,
};

pub struct Tls {
    pub acceptor: TlsAcceptor,
    pub certificate: CertificateDer<'static>,
}

impl Tls {
    pub fn pinned_to(client_pem: &[u8]) -> Result<Self> {
        let client = CertificateDer::from_pem_slice(client_pem)
            .context("PLUGIN_CLIENT_CERT holds no PEM certificate")?;
        // ring is far slower on rcgen's default curve, and each plan starts the provider three times.
        let own = rcgen::KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256)?;
        let names = rcgen::CertificateParams::new(["localhost".to_owned()])?;
        let certificate = names.self_signed(&own)?.der().clone();
        let key = PrivatePkcs8KeyDer::from(own.serialize_der());

        #[allow(deprecated, reason = "it lacks post-quantum ciphers, moot on a local socket")]
        let provider = crypto::ring::default_provider();
        let verifier = Pinned { client, stock: provider.signature_verification_algorithms };
        let mut config = ServerConfig::builder_with_provider(Arc::new(provider))
            .with_protocol_versions(&[&version::TLS13])?
            .with_client_cert_verifier(Arc::new(verifier))
            .with_single_cert(vec![certificate.clone()], key.into())?;
        config.alpn_protocols = vec![b"h2".to_vec()];
        Ok(Self { acceptor: Arc::new(config).into(), certificate })
    }
}

/// Accepts one certificate, byte for byte, from a client that proves it holds the key.
/// The stock verifier will not do: the CLI's certificate is a CA, not an end entity.
#[derive(Debug)]
struct Pinned {
    client: CertificateDer<'static>,
    stock: WebPkiSupportedAlgorithms,
}

impl ClientCertVerifier for Pinned {
    fn root_hint_subjects(&self) -> &[DistinguishedName] {
        &[]
    }

    fn verify_client_cert(
        &self,
        presented: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: UnixTime,
    ) -> Result<ClientCertVerified, Error> {
        if *presented == self.client {
            Ok(ClientCertVerified::assertion())
        } else {
            Err(CertificateError::UnknownIssuer.into())
        }
    }

    fn verify_tls12_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        Err(Error::General("only TLS 1.3 is served".to_owned()))
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let algorithms = if signed.scheme == P521_SCHEME { &P521_ONLY } else { &self.stock };
        crypto::verify_tls13_signature(message, certificate, signed, algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        [vec![P521_SCHEME], self.stock.supported_schemes()].concat()
    }
}

const P521_SCHEME: SignatureScheme = SignatureScheme::ECDSA_NISTP521_SHA512;
static P521_ONLY: WebPkiSupportedAlgorithms =
    WebPkiSupportedAlgorithms { all: &[&P521], mapping: &[(P521_SCHEME, &[&P521])] };

/// The CLIs sign with P-521, which ring lacks. aws-lc has it, but spends 50 ms of every
/// process gathering entropy, and a crate has no way to turn that off for `cargo install`.
#[derive(Debug)]
struct P521;

impl SignatureVerificationAlgorithm for P521 {
    fn verify_signature(
        &self,
        public_key: &[u8],
        message: &[u8],
        signature: &[u8],
    ) -> Result<(), InvalidSignature> {
        let verify = || {
            let signature = p521::ecdsa::Signature::from_der(signature)?;
            p521::ecdsa::VerifyingKey::from_sec1_bytes(public_key)?.verify(message, &signature)
        };
        verify().map_err(|_| InvalidSignature)
    }

    fn public_key_alg_id(&self) -> AlgorithmIdentifier {
        alg_id::ECDSA_P521
    }

    fn signature_alg_id(&self) -> AlgorithmIdentifier {
        alg_id::ECDSA_SHA512
    }
}

#[cfg(test)]
mod tests {
    use p521::ecdsa::signature::Signer;
    use p521::ecdsa::{Signature, SigningKey};

    use super::*;

    #[test]
    fn a_p521_signature_holds_only_for_its_key_and_message() {
        let [key, other] = [1, 0].map(|first| {
            let mut bytes = [7; 66];
            bytes[0] = first;
            SigningKey::from_slice(&bytes).unwrap()
        });
        let signature: Signature = key.sign(b"hello");
        let holds = |key: &SigningKey, message: &[u8]| {
            let public = key.verifying_key().to_sec1_bytes();
            P521.verify_signature(&public, message, signature.to_der().as_bytes()).is_ok()
        };
        assert!(holds(&key, b"hello"));
        assert!(!holds(&key, b"other"));
        assert!(!holds(&other, b"hello"));
    }
}
