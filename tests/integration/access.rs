//! TLS, mutual TLS and the bearer token.

use std::path::Path;

use futures_util::stream;
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use tonic::Code;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_client::HealthClient;
use tonic_reflection::pb::v1::server_reflection_client::ServerReflectionClient;

use crate::support::mazes::costing;
use crate::support::{Ran, Server, assert_says, eventually, mazeway, run, text, write};

/// The paths of an authority, and of a certificate for 127.0.0.1 that it signed, and its key.
fn authority(folder: &Path, name: &str) -> [String; 3] {
    let mut params = CertificateParams::default();
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params.distinguished_name.push(rcgen::DnType::CommonName, name);
    let issuer = CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap();
    let key = KeyPair::generate().unwrap();
    let leaf =
        CertificateParams::new(["127.0.0.1".to_owned()]).unwrap().signed_by(&key, &issuer).unwrap();
    [("ca", issuer.pem()), ("cert", leaf.pem()), ("key", key.serialize_pem())]
        .map(|(part, pem)| text(&write(folder, &format!("{name}-{part}.pem"), pem)).to_owned())
}

fn solve(server: &Server, flags: &[&str]) -> Ran {
    let common = [
        "solve",
        "examples/mazes/mud.json",
        "--output",
        "judge",
        "--retry-for",
        "0s",
        "--server",
        &server.address,
    ];
    mazeway(&[&common, flags].concat())
}

#[track_caller]
fn assert_turned_away(ran: &Ran, cause: &str) {
    assert_eq!((ran.status, ran.stdout.as_str()), (3, ""), "{ran:?}");
    assert_says(&ran.stderr, &[cause]);
}

#[test]
fn tls_needs_a_trusted_server() {
    let folder = tempfile::tempdir().unwrap();
    let ([ca, cert, key], [other_ca, ..]) =
        (authority(folder.path(), "ours"), authority(folder.path(), "other"));
    let server = Server::start(&["--tls-cert", &cert, "--tls-key", &key]);
    assert_eq!(solve(&server, &["--tls-ca", &ca]).stdout, "7\n");
    assert_turned_away(&solve(&server, &["--tls-ca", &other_ca]), "invalid peer certificate");
    assert_turned_away(&solve(&server, &[]), "--tls-ca");
}

#[test]
fn mutual_tls_needs_a_trusted_client() {
    let folder = tempfile::tempdir().unwrap();
    let [ca, cert, key] = authority(folder.path(), "servers");
    let [client_ca, client_cert, client_key] = authority(folder.path(), "clients");
    let server =
        Server::start(&["--tls-cert", &cert, "--tls-key", &key, "--tls-client-ca", &client_ca]);
    assert_eq!(
        solve(&server, &["--tls-ca", &ca, "--tls-cert", &client_cert, "--tls-key", &client_key])
            .stdout,
        "7\n"
    );
    assert_turned_away(&solve(&server, &["--tls-ca", &ca]), "no server could be used");
    assert_turned_away(
        &solve(&server, &["--tls-ca", &ca, "--tls-cert", &cert, "--tls-key", &key]),
        "no server could be used",
    );
    assert_eq!(server.metric("mazeway_mazes_total"), 1.0);
}

#[tokio::test]
async fn a_token_guards_all_but_health_and_is_never_logged() {
    let folder = tempfile::tempdir().unwrap();
    let right = write(folder.path(), "right", "open-sesame\r\n");
    let server = Server::start_with(&["--token-file", text(&right)], &[("RUST_LOG", "trace")]);
    assert_eq!(solve(&server, &["--token-file", text(&right)]).stdout, "7\n");
    for wrong in ["open-sesamE", "open-sesam", "open-sesame2"] {
        assert_turned_away(
            &solve(&server, &["--token-file", text(&write(folder.path(), "wrong", wrong))]),
            "token is wrong",
        );
    }
    assert_turned_away(&solve(&server, &[]), "needs a bearer token");

    let mut stub = server.stub().await;
    assert_eq!(stub.solve(costing(1)).await.unwrap_err().code(), Code::Unauthenticated);
    assert_eq!(
        stub.check_route(costing(1).checking([])).await.unwrap_err().code(),
        Code::Unauthenticated
    );
    let reflected = ServerReflectionClient::new(server.channel().await)
        .server_reflection_info(stream::empty())
        .await;
    assert_eq!(reflected.unwrap_err().code(), Code::Unauthenticated);
    HealthClient::new(server.channel().await).check(HealthCheckRequest::default()).await.unwrap();

    eventually("the last call is logged", || server.logs().contains("CheckRoute")).await;
    assert!(!server.logs().contains("sesam"));
}

#[test]
fn listening_beyond_loopback_with_no_access_control_is_warned_of() {
    let folder = tempfile::tempdir().unwrap();
    let token = write(folder.path(), "token", "secret");
    let warns = |flags: &[&str]| Server::start(flags).logs().contains("anyone who can reach");
    assert!(warns(&["--listen", "0.0.0.0:0"]));
    assert!(!warns(&["--listen", "0.0.0.0:0", "--token-file", text(&token)]));
    assert!(!warns(&[]));
}

#[test]
fn access_that_cannot_be_set_up_stops_the_server() {
    let folder = tempfile::tempdir().unwrap();
    let empty = write(folder.path(), "empty", "\n");
    let [_, cert, key] = authority(folder.path(), "ours");
    let cases: [(&[&str], _); 4] = [
        (&["--token-file", text(&empty)], "must hold one token"),
        (&["--token-file", "no-such-file"], "no-such-file"),
        (&["--tls-cert", text(&empty), "--tls-key", text(&empty)], "cannot use --tls-cert"),
        (
            &["--tls-cert", &cert, "--tls-key", &key, "--tls-client-ca", text(&empty)],
            "cannot use --tls-cert",
        ),
    ];
    for (flags, cause) in cases {
        let mut server = std::process::Command::new(env!("CARGO_BIN_EXE_mazeway-server"));
        let ran = run(server.args(["--listen", "127.0.0.1:0"]).args(flags), "");
        assert_eq!(ran.status, 1);
        assert_says(&ran.stderr, &[cause]);
    }
}
