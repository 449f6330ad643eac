//! Chains of changes to a map, and matrices, against the naive solver.

use super::oracle::Special;
use super::prepared::{add_standing_walls, any_spot, assert_trip, landscape, on, steps};
use super::*;
use crate::{MazeError, Tile};

/// A tile that mostly puts up a wall, and the same change to `spec`.
fn change(spec: &mut Spec, rng: &mut Rng) -> Tile {
    let (top, left) = any_spot(spec, rng);
    let (rows, columns) =
        (rng.i64(1..=3).min(spec.rows - top), rng.i64(1..=3).min(spec.columns - left));
    let area = Area::new(top as u32, left as u32, rows as u32, columns as u32);
    let (listed, far_end) = (any_spot(spec, rng), any_spot(spec, rng));
    let mut spots = vec![listed];
    spots.extend(area.cells().map(spot));
    let mut tile = Tile::new().area(area).cells([cell(listed)]);
    spec.costs.resize((spec.rows * spec.columns) as usize, 1);
    let kind = rng.u8(..16);
    if kind == 0 || kind == 1 {
        tile = tile.clear();
        spec.specials.retain(|special| !spots.contains(&special.spot));
    }
    let cost = if kind < 8 { rng.i32(0..9) } else { Maze::WALL };
    for spot in spots {
        if kind >= 5 {
            spec.costs[(spot.0 * spec.columns + spot.1) as usize] = cost;
            tile = tile.cost(cost);
            continue;
        }
        if spec.specials.iter().all(|special| special.spot != spot) {
            spec.specials.push(Special { spot, ..Special::default() });
        }
        let special = spec.specials.iter_mut().find(|special| special.spot == spot).unwrap();
        match kind {
            0 => {}
            1 | 2 => {
                special.exits = vec![Move::Right, Move::Down, Move::DownLeft];
                tile = tile.exits(special.exits.iter().copied().collect());
            }
            3 => (special.far_end, tile) = (Some(far_end), tile.leads_to(cell(far_end))),
            _ => (special.needs, tile) = (vec!["red"], tile.needs_keys(["red"])),
        }
    }
    tile
}

fn seeded(sides: RangeInclusive<u32>, seed: u64) -> (Spec, Map) {
    let mut spec = landscape(sides, either_costs(seed / 3), seed);
    spec.costs.iter_mut().for_each(|cost| *cost = (*cost).min(20_000));
    let specials = if seed % 4 == 3 { 12 } else { 0 };
    spec.add_specials(specials, seed % 8 == 7, &mut Rng::with_seed(seed));
    let map = spec.builder().build_map().unwrap();
    let map = steps(&spec).into_iter().take(seed as usize % 3).next_back().unwrap_or(map);
    (spec, map)
}

#[test]
fn chains_of_changes() {
    let (mut helped, mut unhelped, scratch) = (0, 0, &mut Scratch::new());
    for seed in 0..400 {
        let ((mut spec, first), rng) = (seeded(4..=14, seed), &mut Rng::with_seed(seed));
        let (whole, mut map, mut all) =
            (spec.builder().build_map().unwrap(), first.clone(), Vec::new());
        let mut whole_builder = spec.builder();
        for _ in 0..6 {
            let tiles: Vec<Tile> = (0..rng.usize(1..3)).map(|_| change(&mut spec, rng)).collect();
            (spec.start, spec.goals) = (any_spot(&spec, rng), vec![any_spot(&spec, rng)]);
            let by_trip = tiles.iter().cloned().fold(on(&map, spec.builder()), MazeBuilder::tile);
            map = map.changed(&tiles).unwrap();
            whole_builder = tiles.iter().cloned().fold(whole_builder, MazeBuilder::tile);
            all.extend(tiles);
            let at_once = whole.changed(&all).unwrap();
            let mut maps = vec![map.clone(), whole_builder.clone().build_map().unwrap()];
            maps.extend([at_once.helped_by(&first).unwrap_or(at_once)]);
            let cost = spec.naive_cost();
            for trip in maps.iter().map(|map| on(map, spec.builder())).chain([by_trip]) {
                assert_trip(&trip.build().unwrap(), &spec, cost, scratch);
            }
            let query = on(&map, spec.builder()).build_field(FieldDirection::FromStart).unwrap();
            let field = Solver::new().solve_field(&query);
            assert_eq!(field.unwrap().cost(cell(spec.goals[0])), cost, "seed {seed}");
            if first.attachment().is_some() {
                *if map.attachment().is_some() { &mut helped } else { &mut unhelped } += 1;
            }
        }
    }
    assert!(helped > 300 && unhelped > 300, "{helped} kept their preparation, {unhelped} lost it");
}

/// Only on a map this large is it worth mending them.
#[test]
fn open_moves_are_mended_around_a_change() {
    for seed in 0..60 {
        let (mut spec, rng) = (landscape(65..=75, Costs::Equal, seed), &mut Rng::with_seed(seed));
        spec.costs.iter_mut().for_each(|cost| *cost = (*cost).min(20_000));
        let mut map = spec.builder().build_map().unwrap();
        for _ in 0..20 {
            map = map.changed(&[change(&mut spec, rng)]).unwrap();
            assert!(map.open_moves() == spec.maze().map().open_moves(), "{spec:?}");
        }
    }
}

#[test]
fn a_building_that_is_pulled_down_again_leaves_the_preparation_in_use() {
    let map = Solver::new().prepare(&Maze::drawn(["..#.", "...."]).build_map().unwrap()).unwrap();
    let set = |column, cost| [Tile::new().cells([(0, column)]).cost(cost)];
    let built_up = map.changed(&set(1, Maze::WALL)).unwrap();
    assert!(built_up.changed(&set(1, 1)).unwrap().attachment().is_some());
    assert!(built_up.changed(&set(2, 1)).unwrap().attachment().is_none());
}

#[test]
fn bad_changes_name_their_field() {
    let map = Maze::builder(2048, 2048).build_map().unwrap();
    let error = |tiles: &[Tile]| map.changed(tiles).unwrap_err().to_string();
    let over = |area| Tile::new().area(area);
    assert!(error(&[over(Area::new(0, 0, 0, 1))]).starts_with("tiles[0].area.rows: must be"));
    assert!(error(&[over(Area::new(u32::MAX, 1, 2, 1))]).starts_with("tiles[0].area: 2×1 cells"));
    assert!(error(&[Tile::new(), Tile::new().symbols("a")]).starts_with("tiles[1].symbols: "));
    assert!(error(&[Tile::new().leads_to_symbol('a')]).starts_with("tiles[0].leads_to_symbol: "));
    let too_many = map.changed(&vec![over(map.grid()); 100]);
    assert!(matches!(too_many, Err(MazeError::TilesTooLarge { tile: 68, .. })));
}

#[test]
fn matrices() {
    let (mut entries, mut lacking) = (0, 0);
    for seed in 0..360 {
        let sides = if seed % 10 == 0 { 17..=24 } else { 3..=10 };
        let ((mut spec, mut map), rng) = (seeded(sides, seed), &mut Rng::with_seed(seed));
        match seed % 7 {
            1 if seed % 10 != 0 => spec.add_guards(2, rng),
            2 => map = map.changed(&[change(&mut spec, rng)]).unwrap(),
            3 => add_standing_walls(&mut spec, rng),
            _ => {}
        }
        let [sources, mut targets] = [1..6, 0..6]
            .map(|count| (0..rng.usize(count)).map(|_| any_spot(&spec, rng)).collect::<Vec<_>>());
        let trip = on(&map, spec.builder_without_ends());
        let cells = |spots: &[(i64, i64)]| spots.iter().copied().map(cell).collect::<Vec<_>>();
        let query = trip.build_matrix(cells(&sources), cells(&targets)).unwrap();
        let matrix = Solver::new().solve_matrix(&query).unwrap();
        if targets.is_empty() {
            targets.clone_from(&sources);
        }
        assert_eq!(matrix.costs().len(), sources.len() * targets.len());
        for (row, &start) in sources.iter().enumerate() {
            for (column, &goal) in targets.iter().enumerate() {
                let expected = Spec { start, goals: vec![goal], ..spec.clone() }.naive_cost();
                assert_eq!(matrix.cost(row, column), expected, "{start:?} to {goal:?}: {spec:?}");
                (entries, lacking) = (entries + 1, lacking + usize::from(expected.is_none()));
            }
        }
    }
    assert!(lacking > 300 && entries - lacking > 1000, "{lacking} of {entries} had no route");
}
