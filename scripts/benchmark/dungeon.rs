//! Writes a dungeon for the benchmark: `bench-dungeon ROOMS FOLDER`. Any size starts with the same rooms.

#[allow(dead_code)]
#[path = "../../tests/it/builders/wmo.rs"]
mod wmo;
#[path = "../../tests/it/builders/wmo_dungeon.rs"]
mod wmo_dungeon;

use glam::IVec3;

type Files = Vec<(String, Vec<u8>)>;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [rooms, folder] = &arguments[..] else { return Err("usage: bench-dungeon ROOMS FOLDER".into()) };
    let dungeon = wmo_dungeon::Dungeon {
        rooms: IVec3::new(10, rooms.parse::<i32>()? / 10, 1),
        pitch: IVec3::new(15, 15, 6),
        seed: 1,
    };
    std::fs::create_dir_all(folder)?;
    for (name, bytes) in dungeon.files() {
        std::fs::write(std::path::Path::new(folder).join(name), bytes)?;
    }
    Ok(())
}
