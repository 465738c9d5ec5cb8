//! Finds the sprites that a viewport shows whole, and says why the others need clipping.
//!
//! Run it with `cargo run -p boxnest --example culling`.

use boxnest::{Aabb, batch};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let viewport = Aabb::new(0.0_f32, 0.0, 1280.0, 720.0)?;
    let names = ["player", "cloud", "coin", "glitch"];
    let sprites = [
        [600.0, 300.0, 664.0, 396.0],
        [1200.0, -20.0, 1400.0, 90.0],
        [1264.0, 704.0, 1280.0, 720.0],
        [f32::NAN, 0.0, 10.0, 10.0],
    ];

    let mut whole = [None; 4];
    batch::contains(&viewport, &sprites, &mut whole)?;

    for ((name, sprite), whole) in names.into_iter().zip(sprites).zip(whole) {
        if whole == Some(true) {
            println!("{name}: drawn without clipping");
            continue;
        }
        match Aabb::try_from(sprite) {
            Ok(sprite) => println!("{name}: {}", viewport.check(&sprite)),
            Err(error) => println!("{name}: {error}"),
        }
    }
    Ok(())
}
