//! `SolveFleet`, through the generated client, the library's client and `mazeway fleet`.

use std::time::Duration;

use mazeway::Agent;
use mazeway::client::Client;
use mazeway::proto::{self, FleetStatus, Reason, SolveFleetRequest, SolveRequest};
use tonic::Code;

use crate::support::{Server, assert_fails, assert_says, cost, mazeway, project, text, write};

fn map(rows: &[&str]) -> proto::Maze {
    let mut map = proto::Maze::default();
    map.drawing = rows.iter().map(|&row| row.to_owned()).collect();
    map
}

/// Two agents that must change ends of the first row.
fn passing(rows: &[&str]) -> SolveFleetRequest {
    SolveFleetRequest::new(map(rows), [Agent::new((0, 0), (0, 4)), Agent::new((0, 4), (0, 0))])
}

/// Too many to be proven, so it improves for as long as it may.
fn crowd(improve_for: Duration) -> SolveFleetRequest {
    let agent = |at: u32| Agent::new((at / 20, at % 20), (19 - at / 20, 19 - at % 20));
    let mut request = SolveFleetRequest::new(map(&[&*".".repeat(20); 20]), (0..100).map(agent));
    request.improve_for = improve_for.try_into().ok();
    request
}

const BAY: [&str; 2] = [".....", "##.##"];

#[tokio::test]
async fn a_fleet_is_planned_or_refuted_and_a_kept_map_gives_the_same_first_plan() {
    let server = Server::start(&[]);
    let mut stub = server.stub().await;
    let mut ask = async |request| stub.solve_fleet(request).await.unwrap().into_inner();
    let plan = ask(passing(&BAY)).await;
    assert_eq!(
        (plan.status(), plan.cost, plan.lower_bound),
        (FleetStatus::Optimal, Some(11), Some(11))
    );
    assert_eq!((plan.makespan, plan.routes.len()), (Some(6), 2));

    let refuted = ask(passing(&BAY[..1])).await;
    assert_eq!(
        (refuted.status(), refuted.cost, refuted.routes.len()),
        (FleetStatus::Impossible, None, 0)
    );
    assert_says(&refuted.explanation, &["agents 0 and 1"]);

    let mut request = crowd(Duration::ZERO);
    let first = ask(request.clone()).await;
    assert_eq!(first.status(), FleetStatus::Feasible);
    request.keep_map = true;
    let mut kept = proto::Maze::default();
    kept.map_id = ask(request.clone()).await.map_id;
    request.maze = Some(kept);
    assert_eq!(ask(request.clone()).await.routes, first.routes);

    let client = Client::builder().server(&server.address).build().unwrap();
    assert_eq!(client.solve_fleet(crowd(Duration::ZERO)).await.unwrap(), first);
}

#[tokio::test]
async fn a_fleet_that_cannot_be_planned_names_the_cause() {
    let server = Server::start(&["--max-agents=2"]);
    let mut stub = server.stub().await;
    type Damage = fn(&mut SolveFleetRequest);
    let faults: [(Damage, &str); 6] = [
        (|request| request.maze = None, "maze: is required"),
        (|request| request.agents.clear(), "agents: must not be empty"),
        (|request| request.agents[1].goal = None, "agents[1].goal: is required"),
        (|request| request.agents[1].start = request.agents[0].start, "start of agents[0]"),
        (|request| request.maze.get_or_insert_default().hold_goal = true, "hold_goal"),
        (|request| request.improve_for.get_or_insert_default().seconds = -1, "improve_for"),
    ];
    for (damage, says) in faults {
        let mut request = passing(&BAY);
        damage(&mut request);
        let status = stub.solve_fleet(request).await.unwrap_err();
        assert_fails(&status, Code::InvalidArgument, Reason::BadMaze, &[says]);
    }
    let status = stub.solve_fleet(crowd(Duration::ZERO)).await.unwrap_err();
    assert_fails(&status, Code::ResourceExhausted, Reason::TooLarge, &["100", "--max-agents"]);
}

#[tokio::test]
async fn a_fleet_lets_small_calls_pass_and_ends_with_its_call_or_its_time_limit() {
    let server = Server::start(&["--workers=1"]);
    let (mut stub, mut other) = (server.stub().await, server.stub().await);
    let mut request = crowd(Duration::from_secs(3600));
    let endless = request.clone();
    let call = tokio::spawn(async move { other.solve_fleet(endless).await });
    server.until_searching(1).await;
    assert_eq!(cost(&mut stub, SolveRequest::from_text("S.G")).await, Some(2));
    assert!(!call.is_finished());
    call.abort();
    server.until_searching(0).await;

    request.time_limit = Duration::from_secs(1).try_into().ok();
    assert_eq!(
        stub.solve_fleet(request).await.unwrap().into_inner().status(),
        FleetStatus::Feasible
    );
}

#[test]
fn the_fleet_command_reads_scenarios_drawings_and_requests() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "bay.map", "type octile\nheight 2\nwidth 5\nmap\n.....\n@@.@@\n");
    let rows =
        "version 1\r\n0\tbay.map\t5\t2\t0\t0\t4\t0\t4\r\n0\tbay.map\t5\t2\t4\t0\t0\t0\t4\r\n";
    let scenario = write(folder.path(), "bay.scen", rows);
    let drawing = write(folder.path(), "bay.txt", BAY.join("\n"));
    let table = write(folder.path(), "bay.csv", "1,1,1,1,1\n-1,-1,1,-1,-1\n");
    let agents = ["--agent", "0,0:0,4", "--agent", "0,4:0,0"];
    for (file, flags) in [(&scenario, &[][..]), (&drawing, &agents), (&table, &agents)] {
        let ran = mazeway(&[&["fleet", text(file)], flags].concat());
        let row: Vec<_> = ran.stdout.lines().skip(1).flat_map(str::split_whitespace).collect();
        assert_eq!(row, ["optimal", "2", "11", "11", "0%", "6"], "{}", ran.stderr);
    }
    let ran = mazeway(&["fleet", text(&scenario), "--agents", "1", "--output", "mapf-visualizer"]);
    assert_eq!(ran.stdout, "0:(0,0),\n1:(1,0),\n2:(2,0),\n3:(3,0),\n4:(4,0),\n");

    let depot = project("examples/fleets/depot.json");
    let ran = mazeway(&["fleet", text(&depot), "--output", "json", "--improve-for", "1m"]);
    let plan: serde_json::Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!(plan["status"], "FLEET_STATUS_OPTIMAL");
    let ran = mazeway(&["fleet", text(&depot), "--output", "svg"]);
    assert_eq!(ran.stdout.matches(r#"attributeName="cx""#).count(), 5);

    for (arguments, says) in [
        (&[text(&scenario), "--agents", "3"][..], "this file has 2 agents"),
        (&[text(&scenario), "--diagonal"], "move_cycle"),
        (&[text(&drawing)], "names no agents"),
        (&[text(&drawing), "--start", "0,0"], "--agent"),
    ] {
        let ran = mazeway(&[&["fleet"], arguments].concat());
        assert_eq!(ran.status, 2);
        assert_says(&ran.stderr, &[says]);
    }
}

#[test]
fn trips_are_read_as_people_save_them() {
    let folder = tempfile::tempdir().unwrap();
    let map = write(folder.path(), "bay.txt", BAY.join("\n"));
    let plan = |trips, flags: &[&str]| {
        let trips = write(folder.path(), "trips.csv", trips);
        let command = ["fleet", text(&map), "--trips", text(&trips), "--output", "mapf-visualizer"];
        mazeway(&[&command, flags].concat())
    };
    for trips in [
        "0,1,1,2\n0,4,0,0\n",
        "\u{feff}Start Row;Start Col;Goal Row;Goal Col\r\n0;1;1;2\r\n",
        "robot,to_x,to_y,from_x,from_y\nR7,2,1,1,0\n",
        "row1\tcol1\trow2\tcol2\n0\t1\t1\t2",
        "(0, 1), (1, ２)\n",
    ] {
        let ran = plan(trips, &["--agents", "1"]);
        assert_eq!(ran.stdout, "0:(1,0),\n1:(2,0),\n2:(2,1),\n", "{trips:?}: {ran:?}");
    }
    for (trips, says) in [
        ("0,1\n", "line 1: expected a row and a column"),
        ("7,0,1,1,2\n", "expected 4 fields, and found 5"),
        ("a,b,c,d\n0,1,1,2\n", "start_row,start_column,goal_row,goal_column"),
        ("0,1,1,2\n0,0,2,0\n", "line 2: 2,0 is outside"),
        ("0,1,1,2\n", "this file has 1 agent"),
    ] {
        let ran = plan(trips, &["--agents", "2"]);
        assert_eq!(ran.status, 2);
        assert_says(&ran.stderr, &["trips.csv", says]);
    }
}
