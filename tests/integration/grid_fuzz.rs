//! Seeded fuzzing of the readers of tables, images and maps. `FUZZ_SECONDS` works as in `fuzz`.

use fastrand::Rng;
use png::ColorType;

use crate::fuzz::{damaged, seeds};
use crate::support::grids::{Folder, RASTER, ROS_IMAGE, ROS_YAML, ldtk, ldtk_level, npy, png, tmx};
use crate::support::write;

const FILES: usize = 400;
const EXTREMES: [&str; 9] =
    ["0", "-1", "2", "1e308", "1e-320", "NaN", "4294967295", "-2147483648", "2147483647"];

/// `text`, with one of its numbers replaced.
fn with_extreme(text: &str, rng: &mut Rng) -> String {
    let is_digit = |character: char| character.is_ascii_digit();
    let at = rng.choice(text.match_indices(is_digit).collect::<Vec<_>>()).unwrap().0;
    let (before, after) =
        (text[..at].trim_end_matches(is_digit), text[at..].trim_start_matches(is_digit));
    [before, EXTREMES[rng.usize(..EXTREMES.len())], after].concat()
}

fn damaged_bytes(bytes: &[u8], rng: &mut Rng) -> Vec<u8> {
    if let Ok(text) = std::str::from_utf8(bytes) {
        return if rng.bool() { damaged(text, rng) } else { with_extreme(text, rng) }.into();
    }
    let mut bytes = bytes.to_vec();
    for _ in 0..rng.usize(..3) {
        let at = rng.usize(..bytes.len());
        bytes[at] = if rng.bool() { rng.u8(b'0'..=b'9') } else { rng.u8(..) };
    }
    bytes
}

#[test]
fn a_damaged_grid_gets_an_answer_or_an_error_and_loses_no_other() {
    let objects = r#"<group name="Walls" offsetx="3"><objectgroup><object x="21" y="22" width="9" height="5" rotation="30"><ellipse/></object><object x="30" y="5"><polygon points="0,0 9,1 4,7"/></object><object gid="2" x="1" y="40"/></objectgroup><layer width="2" height="1"><data encoding="csv">0,3</data></layer></group>"#;
    let chunks = r#"{"orientation": "orthogonal", "infinite": true, "tilewidth": 8, "tileheight": 8, "layers": [{"name": "Walls", "chunks": [{"x": -2, "y": 0, "width": 2, "height": 2, "data": [0, 0, 1, 0]}]}]}"#;
    let world = ldtk(
        "Free",
        &[ldtk_level("A", (0, 0), [0, 0, 1, 0]), ldtk_level("B", (16, 8), [0, 1, 0, 0])],
    );
    let samples: [(Vec<u8>, &str); 12] = [
        ("Slope\n\n2 3\n2,0.5,3\n1.25,,40\n".into(), "--format table"),
        (";0;1\n0;2,5;3\n1;;4\n".into(), "--geometric"),
        ("3 4\n0010\n0110\n0000\n".into(), "--wall 1"),
        ("[[2, 0.5], [1e3, null]]".into(), "--diagonal"),
        (npy("<i2", true, "(2, 2)", &[5, 0, 6, 0, 7, 0, 8, 0]), "--radius 1"),
        (RASTER.into(), "--radius 3"),
        (png(2, 2, ColorType::Grayscale, &[255, 255, 0, 255]), "--threshold 9"),
        ("P2 2 2 9 9 9 0 9\n".into(), "--format image"),
        (ROS_YAML.into(), "--radius 0.1"),
        (tmx(objects).into(), "--format tiled"),
        (chunks.into(), "--radius 2"),
        (world.to_string().into(), "--format ldtk"),
    ];
    for mut rng in seeds(1) {
        for (sample, flags) in &samples {
            let folder = Folder::with("map.pgm", ROS_IMAGE);
            let names: Vec<String> = (0..FILES).map(|number| number.to_string()).collect();
            for name in &names {
                write(folder.path(), name, damaged_bytes(sample, &mut rng));
            }
            let ran = folder.run(&format!(
                "solve --output judge --start 0,0 --goal 1,1 {flags} {}",
                names.join(" ")
            ));
            let errors = ran.stdout.lines().filter(|&line| line == "error").count();
            assert!(!ran.stderr.contains("panicked"), "{flags}: {}", ran.stderr);
            assert!(
                !ran.stderr.contains(|character: char| character.is_control() && character != '\n')
            );
            assert!(ran.stdout.lines().count() >= FILES, "{flags}: {}", ran.stderr);
            assert!((FILES / 20..FILES * 19 / 20).contains(&errors), "{flags}: {errors} errors");
        }
    }
}
