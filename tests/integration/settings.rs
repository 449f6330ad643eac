//! How the server and the embedded service are set up, and the files in `deploy/`.

use std::io::{BufRead, BufReader, Read};
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};
use std::time::Duration;

use mazeway::client::{Client, ClientError};
use mazeway::server::{Embedded, EmbeddedBuilder};

use crate::support::mazes::{costing, endless, long_route};
use crate::support::{PATIENCE, Process, Server, assert_says, project, run, without_settings};
use crate::transport::{framed_request, open, raw_call, read};

const SERVER: &str = env!("CARGO_BIN_EXE_mazeway-server");

#[tokio::test]
async fn a_switch_takes_the_usual_words_for_yes_and_no() {
    for (value, flag) in [("1", 1), ("YES", 1), ("on", 1), ("0", 0), ("no", 0), ("", 0)] {
        let server = Server::start_with(&[], &[("MAZEWAY_COMPRESS_REPLIES", value)]);
        let (headers, body) =
            ([("grpc-accept-encoding", "gzip")], framed_request(&long_route(999)));
        assert_eq!(raw_call(&server, "Solve", &headers, body).await.0[0], flag, "{value:?}");
    }
}

#[test]
fn an_empty_variable_counts_as_unset_unless_it_guards_access() {
    let help = run(without_settings(SERVER).arg("--help"), "").stdout;
    let words = help.split_whitespace().filter(|word| word.starts_with("MAZEWAY_"));
    let names: Vec<&str> = words.map(|word| word.split('=').next().unwrap()).collect();
    assert!(names.len() > 20, "{help}");
    // The port is taken, so the status is 1 if the settings were accepted, and 2 if they were not.
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    for name in names {
        let mut server = without_settings(SERVER);
        server.args(["--listen", &taken.local_addr().unwrap().to_string()]).env(name, "");
        let guards_access = name.contains("TLS") || name.contains("TOKEN");
        assert_eq!(run(&mut server, "").status, if guards_access { 2 } else { 1 }, "{name}");
    }
    let ran = run(crate::support::command(&["solve"]).env("MAZEWAY_MAX_CELLS", ""), "..");
    assert_eq!(ran.status, 0, "{ran:?}");
}

#[test]
fn a_mistyped_address_to_listen_on_is_bad_usage() {
    for address in ["50051", ":50051", "0:1", "127.1:1", "host", "host:", "host:65536", "a b:1"] {
        let ran = run(without_settings(SERVER).args(["--listen", address]), "");
        assert_eq!(ran.status, 2, "{address}");
        assert_says(&ran.stderr, &["expected a host and a port"]);
    }
}

#[cfg(unix)]
#[test]
fn under_a_low_limit_on_open_files_no_caller_hangs() {
    let cases = [
        ("ulimit -S -n 100", None, 150),
        ("ulimit -n 130", Some("lowered --max-connections from 150 to 66"), 66),
    ];
    for (limit, notice, served) in cases {
        let script = format!(r#"{limit}; exec "$0" --listen 127.0.0.1:0 --max-connections 150"#);
        let mut shell = without_settings("sh");
        let mut server = Process::start(shell.args(["-c", &script, SERVER]).stderr(Stdio::piped()));
        let mut logs = BufReader::new(server.0.stderr.take().unwrap()).lines().map(Result::unwrap);
        notice.inspect(|notice| assert_says(&logs.next().unwrap(), &[notice]));
        let listening = logs.next().unwrap();
        let address = listening.split("address=").nth(1).unwrap().split(' ').next().unwrap();

        let mut callers = Vec::new();
        for number in 0..170 {
            let mut caller = TcpStream::connect(address).unwrap();
            caller.set_read_timeout(Some(PATIENCE)).unwrap();
            if number < served {
                std::io::Write::write_all(&mut caller, b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n")
                    .unwrap();
            }
            // The server's first frame, or the end of a connection that it has closed.
            assert_eq!(caller.read(&mut [0]).unwrap(), usize::from(number < served), "{number}");
            callers.push(caller);
        }
        drop(server);
        assert_eq!(logs.filter(|line| line.contains("too many are open")).count(), 1);
    }
}

#[test]
fn the_manifest_runs_the_image_that_the_dockerfile_builds() {
    let read = |name| std::fs::read_to_string(project("deploy").join(name)).unwrap();
    let image = concat!("mazeway-server:", env!("CARGO_PKG_VERSION"));
    assert_says(&read("Dockerfile"), &[&format!("-t {image} ")]);
    assert_says(&read("kubernetes.yaml"), &[&format!("image: {image}\n")]);
}

#[test]
fn the_image_drains_before_docker_kills_it_and_opens_nothing_to_strangers() {
    let read = |name| std::fs::read_to_string(project("deploy").join(name)).unwrap();
    let (image, manifest) = (read("Dockerfile"), read("kubernetes.yaml"));
    let seconds =
        |name| image.split_once(name).unwrap().1.split_once('s').unwrap().0.parse::<u32>().unwrap();
    assert!(seconds("MAZEWAY_DRAIN_DELAY=") + seconds("MAZEWAY_DRAIN_TIME=") + 1 < 10);
    for line in image.lines().chain(manifest.lines()).filter(|line| !line.trim().starts_with('#')) {
        assert!(!line.contains("ANONYMOUS") && !line.contains("METRICS"), "{line}");
    }
}

fn client_of(service: EmbeddedBuilder) -> Client {
    let service = service.build().unwrap();
    Client::builder().pipe(move || service.connect()).build().unwrap()
}

#[tokio::test]
async fn an_embedded_service_takes_its_limits_from_its_builder() {
    let builder = Embedded::builder;
    let small = || builder().max_message_size(1 << 20).workers(1);
    let greedy = crate::support::mazes::greedy;
    let cases = [
        (builder().max_cells(1).max_cells(10), costing(10), "--max-cells"),
        (builder().max_message_size(2000), costing(2000), "--max-message-size"),
        (builder().max_solve_time(Duration::from_micros(1500)), endless(), "--max-solve-time"),
        (builder().max_solve_memory(1 << 20), greedy(), "--max-solve-memory"),
        (small().max_memory(8 << 20), greedy(), "--max-memory"),
        (builder().limit("--max-wall-groups", 1), endless(), "--max-wall-groups"),
    ];
    for (service, request, limit) in cases {
        let client = client_of(service);
        let result = client.solve(request).await;
        assert!(
            matches!(&result, Err(ClientError::Failed(error)) if error.limit == limit),
            "{result:?}"
        );
        assert_eq!(client.solve(costing(9)).await.unwrap().cost, Some(9));
    }
    for (bytes, is_kept) in [(0, false), (1 << 20, true)] {
        let response =
            client_of(builder().map_cache(bytes)).solve(costing(1).with_keep_map()).await;
        assert_eq!(response.unwrap().map_id.is_empty(), !is_kept);
    }
    let refused = [
        (builder().workers(0), "--workers"),
        (builder().max_memory(1 << 20), "an eighth of --max-memory"),
        (builder().limit("--listen", "127.0.0.1:0"), "--listen"),
    ];
    for (service, cause) in refused {
        assert_says(&service.build().unwrap_err().to_string(), &[cause]);
    }
}

#[tokio::test]
async fn an_open_pipe_outlives_the_embedded_service() {
    let service = Embedded::builder().build().unwrap();
    let pipe = service.connect();
    drop(service);
    let (client, connection) = h2::client::handshake(pipe).await.unwrap();
    tokio::spawn(connection);
    for _ in 0..3 {
        let (response, mut send) = open(&client, "Solve", &[]).await;
        send.send_data(framed_request(&costing(2)).into(), true).unwrap();
        assert_eq!(read(response).await.1.code(), tonic::Code::Ok);
    }
}

/// The port is taken, so the status is 1 if a setting was accepted, and 2 if it was not.
#[test]
fn every_setting_in_the_manual_is_a_flag_and_a_variable() {
    let manual = std::fs::read_to_string(project("docs/operations.md")).unwrap();
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let rows = manual.lines().filter_map(|line| line.strip_prefix("| `--")?.split_once("` | "));
    let mut count = 0;
    for (flag, rest) in rows.chain([("drain-delay", "0s |"), ("drain-time", "10s |")]) {
        let default = rest.split(" |").next().unwrap().replace(',', "");
        if !default.starts_with(|first: char| first.is_ascii_digit()) {
            continue;
        }
        let variable = format!("MAZEWAY_{}", flag.to_uppercase().replace('-', "_"));
        for (value, status) in [(default.as_str(), 1), ("?", 2)] {
            let [mut by_flag, mut by_variable] = [(); 2].map(|()| without_settings(SERVER));
            by_flag.arg(format!("--{flag}={value}"));
            by_variable.env(&variable, value);
            for mut server in [by_flag, by_variable] {
                server.args(["--listen", &taken.local_addr().unwrap().to_string()]);
                assert_eq!(run(&mut server, "").status, status, "{server:?}");
            }
        }
        count += 1;
    }
    assert!(count > 15, "{count}");
}

#[test]
#[ignore = "needs nss_wrapper, which stands in for the system's resolver"]
fn both_programs_take_a_name_with_several_addresses() {
    let folder = tempfile::tempdir().unwrap();
    let hosts = "127.0.0.1 mazes.test\n127.0.0.2 mazes.test\n";
    let hosts = crate::support::write(folder.path(), "hosts", hosts);
    let stand_in =
        [("LD_PRELOAD", "libnss_wrapper.so"), ("NSS_WRAPPER_HOSTS", crate::support::text(&hosts))];
    // Without the wrapper, the name below would go to the real resolver.
    let loaded = run(Command::new("true").envs(stand_in), "");
    assert_eq!(loaded.stderr, "");

    let server = Server::start_with(&["--listen", "mazes.test:0"], &stand_in);
    let port = server.address.rsplit(':').next().unwrap();
    for host in ["mazes.test", "127.0.0.1", "127.0.0.2"] {
        let args = ["solve", "--output", "judge", "--server", &format!("{host}:{port}")];
        assert_eq!(
            run(crate::support::command(&args).envs(stand_in), "..").stdout,
            "1\n",
            "{host}"
        );
    }
}
