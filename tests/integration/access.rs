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

#[track_caller]
fn assert_logs(server: &Server, cause: &str) {
    let began = std::time::Instant::now();
    while !server.logs().contains(cause) && began.elapsed() < crate::support::PATIENCE {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    assert_says(&server.logs(), &[cause]);
}

#[test]
fn tls_needs_a_trusted_server() {
    let folder = tempfile::tempdir().unwrap();
    let ([ca, cert, key], [other_ca, ..]) =
        (authority(folder.path(), "ours"), authority(folder.path(), "other"));
    let server = Server::start(&["--tls-cert", &cert, "--tls-key", &key]);
    assert_eq!(solve(&server, &["--tls-ca", &ca]).stdout, "7\n");
    let distrust = solve(&server, &["--tls-ca", &other_ca]);
    assert_turned_away(&distrust, "the server's certificate is not signed by a trusted authority");
    assert_logs(&server, "the client does not trust the authority");
}

#[tokio::test]
async fn tls_at_one_end_only_is_named_at_both_and_logged_once() {
    const NEEDS_TLS: &str = "the client does not use TLS, but the server does";
    let folder = tempfile::tempdir().unwrap();
    let [ca, cert, key] = authority(folder.path(), "ours");
    let secure = Server::start(&["--tls-cert", &cert, "--tls-key", &key]);
    assert_turned_away(&solve(&secure, &[]), NEEDS_TLS);
    for _ in 0..20 {
        secure.stub().await.solve(costing(1)).await.unwrap_err();
    }
    assert_logs(&secure, "the client does not use TLS");
    assert!(secure.logs().lines().count() < 10, "{}", secure.logs());

    let plain = Server::start(&[]);
    assert_turned_away(&solve(&plain, &["--tls-ca", &ca]), "the server does not use TLS");
    assert_logs(&plain, "the client uses TLS, but the server does not");
}

#[test]
fn a_port_of_another_protocol_is_named() {
    let cases: [(&[u8], _); 2] =
        [(&[21, 3, 3, 0, 2, 2, 50], "does not use TLS"), (b"HTTP/1.1 400 Bad\r\n\r\n", "HTTP/1")];
    for (greeting, cause) in cases {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap().to_string();
        std::thread::spawn(move || {
            for mut caller in listener.incoming().flatten() {
                let _ = std::io::Write::write_all(&mut caller, greeting);
                let _ = caller.shutdown(std::net::Shutdown::Write);
                std::thread::spawn(move || std::io::copy(&mut caller, &mut std::io::sink()));
            }
        });
        let args = ["solve", "examples/mazes/mud.json", "--retry-for", "0s", "--server", &address];
        assert_turned_away(&mazeway(&args), cause);
    }
}

#[test]
fn a_flaw_in_the_servers_certificate_is_named_by_the_client() {
    type Spoil = fn(&mut CertificateParams);
    let cases: [(Spoil, _); 3] = [
        (|params| params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained), "(CA:TRUE)"),
        (|params| params.subject_alt_names.clear(), "names no host"),
        (|params| params.not_after = rcgen::date_time_ymd(2001, 1, 1), "has expired"),
    ];
    for (spoil, flaw) in cases {
        let (folder, key) = (tempfile::tempdir().unwrap(), KeyPair::generate().unwrap());
        let mut params = CertificateParams::new(["127.0.0.1".to_owned()]).unwrap();
        spoil(&mut params);
        let cert = write(folder.path(), "cert", params.self_signed(&key).unwrap().pem());
        let key = write(folder.path(), "key", key.serialize_pem());
        let server = Server::start(&["--tls-cert", text(&cert), "--tls-key", text(&key)]);
        assert_turned_away(&solve(&server, &["--tls-ca", text(&cert)]), flaw);
        assert_logs(&server, "a connection failed");
    }
}

#[test]
#[ignore = "needs openssl"]
fn the_manuals_commands_make_working_certificates_and_the_plain_one_is_explained() {
    let manual = std::fs::read_to_string(crate::support::project("docs/operations.md")).unwrap();
    let section = manual.split_once("### Certificates").unwrap().1;
    let script = section.split_once("```sh\n").unwrap().1.split_once("```").unwrap().0;
    let plain = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -keyout plain-key.pem -out plain.pem";
    let folder = tempfile::tempdir().unwrap();
    let mut shell = std::process::Command::new("sh");
    let ran = run(shell.args(["-ec", &format!("{script}{plain}")]).current_dir(&folder), "");
    assert_eq!(ran.status, 0, "{ran:?}");
    let [ca, cert, key, client, client_key, plain, plain_key] =
        ["ca", "server", "server-key", "client", "client-key", "plain", "plain-key"]
            .map(|name| format!("{}/{name}.pem", text(folder.path())));

    let server = Server::start(&["--tls-cert", &cert, "--tls-key", &key, "--tls-client-ca", &ca]);
    let flags = ["--tls-ca", &ca, "--tls-cert", &client, "--tls-key", &client_key];
    assert_eq!(solve(&server, &flags).stdout, "7\n");
    let flags = ["--tls-ca", &ca, "--tls-cert", &plain, "--tls-key", &plain_key];
    assert_turned_away(&solve(&server, &flags), "the server refused the client's certificate");
    assert_logs(&server, "the client's certificate is marked as an authority's");

    let server = Server::start(&["--tls-cert", &plain, "--tls-key", &plain_key]);
    assert_turned_away(&solve(&server, &["--tls-ca", &plain]), "plain `openssl req -x509`");
    assert_logs(&server, "the client refused the server's certificate");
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
    assert_turned_away(&solve(&server, &["--tls-ca", &ca]), "requires a client certificate");
    assert_logs(&server, "requires a client certificate");
    assert_turned_away(
        &solve(&server, &["--tls-ca", &ca, "--tls-cert", &cert, "--tls-key", &key]),
        "the server does not trust the authority that signed the client's certificate",
    );
    assert_logs(&server, "the client's certificate is not signed by a trusted authority");
    assert_eq!(server.metric("mazeway_mazes_total"), 1.0);
}

#[test]
fn both_programs_take_their_access_from_variables_and_need_all_of_it() {
    let folder = tempfile::tempdir().unwrap();
    let [ca, cert, key] = &authority(folder.path(), "ours");
    let token = write(folder.path(), "token", "secret");
    let token = ("MAZEWAY_TOKEN_FILE", text(&token));
    let own = [
        ("MAZEWAY_TLS_CERT", &**cert),
        ("MAZEWAY_TLS_KEY", key),
        ("MAZEWAY_TLS_CLIENT_CA", ca),
        token,
    ];
    let server = Server::start_with(&[], &own);
    let access = [token, ("MAZEWAY_TLS_CLIENT_CERT", cert), ("MAZEWAY_TLS_CLIENT_KEY", key)];
    for (variables, status) in [(&access[..], 0), (&access[..1], 3), (&access[1..], 3)] {
        let mut client = crate::support::command(&["solve", "--retry-for", "0s"]);
        client.env("MAZEWAY_SERVER", format!("{0},{0}", server.address)).env("MAZEWAY_TLS_CA", ca);
        assert_eq!(run(client.envs(variables.iter().copied()), "..").status, status);
    }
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
fn listening_beyond_loopback_needs_a_token_mutual_tls_or_consent() {
    let folder = tempfile::tempdir().unwrap();
    let token = write(folder.path(), "token", "secret");
    // The certificate is missing, so a server that is let through stops before it binds a port.
    let is_refused = |address: &str, flags: &[&str], consent: &str| {
        let mut server = crate::support::without_settings(env!("CARGO_BIN_EXE_mazeway-server"));
        server.args(["--listen", address, "--tls-cert", "lost.pem", "--tls-key", "lost.pem"]);
        let ran = run(server.args(flags).env("MAZEWAY_ALLOW_ANONYMOUS", consent), "");
        let is_refused = ran.stderr.contains("--allow-anonymous");
        assert_eq!((ran.status, ran.stderr.contains("lost.pem")), (1, !is_refused), "{ran:?}");
        is_refused
    };
    for address in ["0.0.0.0:0", "[::]:0"] {
        assert!(is_refused(address, &[], ""));
        assert!(is_refused(address, &[], "no"));
        assert!(!is_refused(address, &[], "yes"));
        assert!(!is_refused(address, &["--allow-anonymous"], ""));
        assert!(!is_refused(address, &["--token-file", text(&token)], ""));
        assert!(!is_refused(address, &["--tls-client-ca", "ca.pem"], ""));
    }
    for address in ["127.0.0.1:0", "[::1]:0", "[::ffff:127.0.0.1]:0", "localhost:0"] {
        assert!(!is_refused(address, &[], ""));
    }
}

#[test]
fn access_that_cannot_be_set_up_stops_the_server() {
    let folder = tempfile::tempdir().unwrap();
    let empty = write(folder.path(), "empty", "\n");
    let [_, cert, key] = authority(folder.path(), "ours");
    let [_, _, other_key] = authority(folder.path(), "other");
    let cases: [(&[&str], _); 6] = [
        (&["--tls-cert", &cert, "--tls-key", &other_key], "the key is not the certificate's"),
        (&["--tls-cert", &cert, "--tls-key", &cert], "no PEM private key"),
        (&["--token-file", text(&empty)], "must hold one token"),
        (&["--token-file", "no-such-file"], "no-such-file"),
        (&["--tls-cert", text(&empty), "--tls-key", text(&empty)], "cannot use --tls-cert"),
        (
            &["--tls-cert", &cert, "--tls-key", &key, "--tls-client-ca", text(&empty)],
            "cannot use --tls-client-ca",
        ),
    ];
    for (flags, cause) in cases {
        let mut server = std::process::Command::new(env!("CARGO_BIN_EXE_mazeway-server"));
        let ran = run(server.args(["--listen", "127.0.0.1:0"]).args(flags), "");
        assert_eq!(ran.status, 1);
        assert_says(&ran.stderr, &[cause]);
    }
}
