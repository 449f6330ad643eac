//! Drawings, tiles and the other rules of real maps: what they mean, and what can be wrong with them.

use mazeway::{
    Area, Cell, CornerRule, Edge, FieldDirection, Maze, MazeBuilder, Move, MoveSet, MoveWeights,
    MovingWalls, SolveError, Solver, Tile, TurnOrder, proto,
};

const WAITING: MoveSet = MoveSet::STRAIGHT.with(Move::Stay);

fn tile(symbols: &str) -> Tile {
    Tile::new().symbols(symbols)
}

fn among(builder: MazeBuilder, walls: impl IntoIterator<Item = MovingWalls>) -> MazeBuilder {
    walls.into_iter().fold(builder.turn_order(TurnOrder::Simultaneous), MazeBuilder::moving_walls)
}

fn cost(builder: MazeBuilder) -> Option<u64> {
    Solver::new().memory_limit(50 << 20).solve(&builder.build().unwrap()).unwrap().cost()
}

#[test]
fn the_last_tile_wins_each_field_by_itself() {
    let map = Maze::drawn(["ab#G"])
        .tile(
            Tile::new()
                .cells([(0, 0), (0, 2)])
                .cost(5)
                .gives_keys(["old"])
                .exits(MoveSet::STRAIGHT),
        )
        .tile(tile("ab").cost(7).gives_keys(["new"]).leads_to((9, 9)))
        .tile(tile("b").gives_keys([""; 0]).leads_to_symbol('a'))
        .tile(Tile::new().cells([(0, 0)]).leads_to((0, 0)))
        .tile(tile("?").leads_to_symbol('!'))
        .build_map()
        .unwrap();
    let cells = [0, 1, 2, 3].map(|column| Cell::new(0, column));
    assert_eq!(cells.map(|cell| map.cost(cell)), [7, 7, 5, 1].map(Some));
    assert_eq!(
        cells.map(|cell| map.gives_keys(cell).collect::<String>()),
        ["new", "new", "old", ""]
    );
    assert_eq!(cells.map(|cell| map.portal(cell)), [Some(cells[0]), Some(cells[0]), None, None]);
    assert_eq!(cells.map(|cell| map.exits(cell) == MoveSet::STRAIGHT), [true, false, true, false]);
    assert_eq!(map.trip().start((0, 2)).build().unwrap().goals(), [cells[3]]);
}

#[test]
fn each_thing_that_can_be_wrong_is_named() {
    let level = || Maze::drawn(["Sa#", "aaG"]).tile(tile("a"));
    let guard = || MovingWalls::new([(0, 1)]);
    let kept = || level().build_map().unwrap().trip();
    let many_keys = (0..33).map(|key| key.to_string());
    let cases = [
        (Maze::drawn(["S.", "G"]), "drawing[1]: expected 2 cells as in the first row, found 1"),
        (Maze::drawn([""]), "drawing[0]: must not be empty"),
        (
            Maze::drawn(["S.", "G\u{1b}"]),
            "drawing[1]: '\\u{1b}', at row 1, column 1, is named by no tile",
        ),
        (level().costs([1; 6]), "costs: may not come with a drawing"),
        (Maze::drawn(["SSG"]), "start: is required, since the map marks several"),
        (level().tile(tile("S")), "start: is required"),
        (level().tile(tile("G")), "goals: is required"),
        (level().tile(tile("?").cost(-2)), "tiles[1].cost: -2"),
        (
            level().tile(Tile::new().cells([(0, 0), (2, 0)])),
            "tiles[1].cells[1]: row 2, column 0 is outside",
        ),
        (
            level().tile(tile("a").needs_keys(["red", ""])),
            "tiles[1].needs_keys[1]: must not be empty",
        ),
        (level().keys_held([""]), "keys_held[0]: must not be empty"),
        (
            level().tile(tile("a").gives_keys(many_keys)),
            "tiles[1].gives_keys[32]: the tiles may name at most 32",
        ),
        (
            level().tile(tile("a").leads_to_symbol('z')),
            "tiles[1].leads_to_symbol: the portal at row 0, column 1 has no far end",
        ),
        (
            level().tile(tile("a").leads_to_symbol('a')),
            "tiles[1].leads_to_symbol: the portal at row 0, column 1 has several",
        ),
        (level().tile(tile("a").leads_to((0, 3))), "tiles[1].leads_to: row 0, column 3 is outside"),
        (
            level().tile(tile("a").cost(2)).move_weights(MoveWeights::new(1, 1, 1 << 30)),
            "move_weights: the largest weight",
        ),
        (
            among(level(), [guard().from_tick(3).until_tick(3)]),
            "moving_walls[0].until_tick: 3 must be later",
        ),
        (
            among(level(), [guard().symbols("a").area(Area::new(0, 0, 1, 3))]),
            "moving_walls[0].symbols: 'a' is drawn at row 1",
        ),
        (
            among(kept(), [guard(), guard().symbols("a")]),
            "moving_walls[1].symbols: cannot go with a kept map",
        ),
        (kept().corner_rule(CornerRule::Cut), "corner_rule: is part of the map"),
    ];
    for (builder, beginning) in cases {
        let message = builder.build().expect_err(beginning).to_string();
        assert!(message.starts_with(beginning), "{message:?} does not begin with {beginning:?}");
    }
    let fields = [
        (among(level(), [guard()]), "moving_walls"),
        (level().tile(tile("a").gives_keys(["red"])), "tiles"),
        (level().move_cycle([WAITING; 2]), "move_cycle"),
    ];
    for (builder, field) in fields {
        assert!(builder.clone().build_field(FieldDirection::FromStart).is_ok());
        let message = builder.build_field(FieldDirection::ToGoals).unwrap_err().to_string();
        assert!(message.starts_with(&format!("{field}: a field to the goals cannot")), "{message}");
    }
}

#[test]
fn each_broken_rule_of_a_level_is_put_in_words() {
    use Move::{Down, DownRight, Left, Right, Stay};
    let level = Maze::drawn(["SAB..", "P>#..", "Q#.xG"])
        .tile(tile("AB").needs_keys(["red", "blue\n"]))
        .tile(tile("P").leads_to((1, 1)))
        .tile(tile("Q").leads_to_symbol('B'))
        .tile(tile(">").exits(MoveSet::of(&[Left, DownRight, Move::DownLeft])))
        .move_cycle([MoveSet::ALL_NINE])
        .corner_rule(CornerRule::NoSqueeze);
    let level = among(level, [MovingWalls::new([(1, 1)]).symbols("x").from_tick(3)]);
    let explain = |builder: &MazeBuilder, moves: &[Move]| {
        Solver::new().check_route(&builder.clone().build().unwrap(), moves).unwrap().to_string()
    };
    let cases: [(&[Move], &str); 5] = [
        (
            &[Right],
            r#"move 1, right, ends on a locked door at row 0, column 1, without the key "red" and the key "blue\n""#,
        ),
        (
            &[Down, Stay],
            "move 2, stay, is not among the exits of the cell at row 1, column 1: left, down-left, down-right",
        ),
        (
            &[Down, DownRight],
            "move 2, down-right, squeezes between the fixed walls at row 2, column 1 and row 1, column 2",
        ),
        (
            &[Down, Move::DownLeft],
            r#"move 2, down-left, enters the portal at row 2, column 0, whose far end is a locked door at row 0, column 2, without the key "red" and the key "blue\n""#,
        ),
        (
            &[Stay, Stay, Down],
            "move 3, down, enters the portal at row 1, column 0, whose far end is under a moving wall at row 1, column 1",
        ),
    ];
    for (moves, explanation) in cases {
        assert_eq!(explain(&level, moves), explanation);
    }
    assert_eq!(
        explain(&level.goal((1, 1)).hold_goal(true), &[Down]),
        "the route costs 1 so far, and stops at row 1, column 1, a goal that a moving wall covers later"
    );
}

#[test]
fn a_level_survives_the_wire_and_its_own_builder() {
    let robot = MovingWalls::new([(1, 0)])
        .drift([Move::Up, Move::Right])
        .drift_once(true)
        .from_tick(2)
        .until_tick(9)
        .edge(Edge::Wrap);
    let level = Maze::drawn(["SaAT#", "..>TG"])
        .tile(tile("a").gives_keys(["red"]))
        .tile(tile("A").needs_keys(["red", "blue"]).cost(4))
        .tile(tile("T").leads_to_symbol('T'))
        .tile(tile(">").exits(MoveSet::of(&[Move::Left])))
        .move_weights(MoveWeights::TRUE_DIAGONALS)
        .corner_rule(CornerRule::NoSqueeze)
        .keys_held(["blue"])
        .hold_goal(true);
    let maze = among(level, [robot.clone()]).build().unwrap();
    assert_eq!(maze.moving_walls().collect::<Vec<_>>(), [robot.area(Area::new(0, 0, 2, 5))]);
    let solver = Solver::new().include_route(true);
    assert_eq!(solver.solve(&maze).unwrap().cost(), Some(7 * 33_461));
    for copy in
        [Maze::try_from(proto::Maze::from(&maze)).unwrap(), maze.to_builder().build().unwrap()]
    {
        assert_eq!(proto::Maze::from(&copy), proto::Maze::from(&maze));
        assert_eq!(solver.solve(&copy), solver.solve(&maze));
    }
}

#[test]
fn a_far_tick_is_waited_for_in_little_work() {
    let gate = MovingWalls::new([(0, 2)]).until_tick(4_000_000_000);
    let guard = MovingWalls::new([(1, 0)]).drift([Move::Right, Move::Left]);
    let corridor = || Maze::drawn(["S..G", "..##"]);
    assert_eq!(cost(among(corridor().move_cycle([WAITING]), [gate.clone()])), Some(4_000_000_001));
    // With no stay, and among walls that repeat.
    assert_eq!(cost(among(corridor(), [gate.clone()])), Some(4_000_000_001));
    assert_eq!(
        cost(among(corridor().move_cycle([WAITING]), [gate.clone(), guard])),
        Some(4_000_000_001)
    );
    let lamp = MovingWalls::new([(1, 1)]).solid([true, false]);
    assert_eq!(cost(among(corridor().hold_goal(true), [gate.clone(), lamp])), Some(4_000_000_001));

    let maze = among(corridor().move_cycle([WAITING]), [gate]).build().unwrap();
    assert_eq!(Solver::new().include_route(true).solve(&maze), Err(SolveError::SearchTooLarge));
}

#[test]
fn a_few_groups_prove_no_route_whatever_the_period_of_the_rest() {
    // Guards of short periods pace across the straight way, so they are met before the doors.
    let guards = (2..14).chain([17, 19, 23]).enumerate().map(|(number, paces)| {
        let drift =
            [Move::Down, Move::Up].into_iter().flat_map(|step| std::iter::repeat_n(step, paces));
        MovingWalls::new([(0, 1 + number as u32)]).drift(drift)
    });
    let door =
        |column, open| MovingWalls::new([(0, column)]).solid((0..61).map(|tick| tick != open));
    for dearest in [1, 5] {
        let mut costs = vec![1; 24 * 24];
        costs[24 + 20..48].fill(Maze::WALL);
        costs[100] = dearest;
        let hall =
            Maze::builder(24, 24).costs(costs).move_cycle([WAITING]).start((0, 0)).goal((0, 23));
        let with_doors =
            |second| among(hall.clone(), guards.clone().chain([door(21, 40), door(22, second)]));
        assert_eq!((cost(with_doors(42)), cost(with_doors(41))), (None, Some(42)));
    }
}

#[test]
fn whether_a_goal_can_be_held_does_not_take_the_whole_period() {
    let car = |width: u32| {
        MovingWalls::new([(1, 0)])
            .drift([Move::Right])
            .area(Area::new(1, 0, 1, width))
            .edge(Edge::Wrap)
    };
    let road = || Maze::builder(2, 1000).move_cycle([WAITING]).start((0, 990)).hold_goal(true);
    let cars = [997, 991, 983].map(car);
    assert_eq!(cost(among(road().goal((1, 990)), cars.clone())), None);
    assert_eq!(cost(among(road().goal((1, 997)), cars)), Some(8));
    // The car last passes at tick 990 + 2 × 997.
    assert_eq!(cost(among(road().goal((1, 990)), [car(997).until_tick(3000)])), Some(2985));
}

#[test]
fn keys_among_guards_do_not_cost_every_tick() {
    // The key lies in the far corner from its door, and guards pace across both ways there.
    let key = Tile::new().cells([(199, 0)]).gives_keys(["red"]);
    let door = Tile::new().cells([(0, 199)]).needs_keys(["red"]);
    let guards = [5, 7, 11, 13].into_iter().map(|paces| {
        let drift = [Move::Right, Move::Left]
            .into_iter()
            .flat_map(move |step| std::iter::repeat_n(step, paces));
        MovingWalls::new([(10 * paces as u32, 1)]).drift(drift)
    });
    let level = Maze::builder(200, 200)
        .move_cycle([WAITING])
        .tile(key)
        .tile(door)
        .start((0, 0))
        .goal((0, 199));
    let closed_aisle = MovingWalls::new([(100, 0)]).until_tick(103);
    assert_eq!(cost(among(level, guards.chain([closed_aisle]))), Some(599));
}
