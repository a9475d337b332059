//! Compares real tables of World of Warcraft with reference figures, and with the MD5 sums that its configs give.

use polykiln::internals::assets::archive::casc::build::{Config, parse_build_info};
use polykiln::internals::assets::archive::casc::encoding::Encoding;
use polykiln::internals::assets::archive::casc::wow_root::{NamedId, name_hash, parse_blocks};
use polykiln::internals::assets::archive::casc::{blte, tvfs};

use crate::builders::casc::{hex, md5};
use crate::support::reference_data;

fn read(name: &str) -> Vec<u8> {
    std::fs::read(reference_data().join("corpus/casc").join(name)).unwrap()
}

fn text(name: &str) -> String {
    String::from_utf8(read(name)).unwrap()
}

#[test]
#[ignore = "needs the reference data"]
fn packed_files_unpack_to_the_content_keys_of_their_configs() {
    for (file, config, name, content_key, encoded_key) in [
        (
            "wow_dbd6a1911a9dd025.blte",
            "wow_build_config.txt",
            "vfs-root",
            "dbd6a1911a9dd0255ee60aabf658327b",
            "a61caa3b4019405a85",
        ),
        (
            "wow_classic_cbd15a9f67c4d28d.blte",
            "wow_classic_build_config.txt",
            "vfs-root",
            "cbd15a9f67c4d28d0aa14aa3cab554e1",
            "dcca488f1a709c1d60",
        ),
        (
            "wow_classic_era_04ca19154f0c48b1.blte",
            "wow_classic_era_build_config.txt",
            "vfs-root",
            "04ca19154f0c48b1a0ed06dc342fa6b1",
            "2a6f1a538227094c04",
        ),
        (
            "314436cc1adeed58d203bf32402cc1bc.install",
            "596c212114208f0f849c6b6e596e6680.build",
            "install",
            "1c2bd6a31893e96b09d2481532575c03",
            "314436cc1adeed58d2",
        ),
    ] {
        let packed = read(&format!("blte/{file}"));
        let unpacked =
            blte::unpack(|offset, len| Ok(packed[offset..][..len].to_vec()), packed.len(), usize::MAX).unwrap();
        assert_eq!(hex(&md5(unpacked.bytes)), content_key);
        let config = Config::parse(&text(&format!("config/{config}")));
        assert_eq!(hex(&config.content_key(name).unwrap()), content_key);
        assert_eq!(hex(&config.encoded_key(name).unwrap()), encoded_key);
    }
}

#[test]
#[ignore = "needs the reference data"]
fn tvfs_manifests_list_their_files() {
    let names = ["wow_dbd6a1911a9dd025", "wow_classic_cbd15a9f67c4d28d", "wow_classic_era_04ca19154f0c48b1"];
    let manifests = names.map(|name| tvfs::parse(&read(&format!("tvfs/{name}.bin"))).unwrap());
    assert_eq!(manifests.each_ref().map(Vec::len), [867, 443, 239]);
    assert!(manifests.iter().flatten().all(|file| file.spans.len() == 1));
    let files = &manifests[2];
    for (name, len, key) in [(".root", 6_595_256, "8e6bc890f6e5ecb7cf"), ("000000020000", 867, "b1f344b5b268465025")] {
        let span = &files.iter().find(|file| file.name == name).unwrap().spans[0];
        assert_eq!((span.len, hex(&span.key).as_str()), (len, key));
    }
    let mounted = Config::parse(&text("config/wow_classic_era_build_config.txt")).manifest_keys();
    assert_eq!(files.iter().filter(|file| mounted.contains(&file.spans[0].key)).count(), 238);
}

#[test]
#[ignore = "needs the reference data"]
fn encoding_tables_give_the_encoded_keys() {
    for (name, content_key, encoded_key) in [
        ("wow_classic_era", "0000351e35cd4c3c99b2f134d5c592a2", "3966d679208b1b94db"),
        ("wow_classic", "000007b94c8b63e29685d94c414f4c1b", "3b823928d946946cf1"),
    ] {
        let encoding = Encoding::read(|_| Ok(read(&format!("encoding/{name}_truncated.bin")))).unwrap();
        let entries = Vec::from_iter((0..2).flat_map(|page| encoding.entries_of_page(page)));
        assert_eq!(entries.len(), 214);
        assert_eq!([hex(entries[0].content_key), hex(&entries[0].keys().next().unwrap())], [content_key, encoded_key]);
        for entry in entries {
            assert!(encoding.find(entry.content_key.try_into().unwrap()).unwrap().keys().eq(entry.keys()));
        }
    }
}

#[test]
#[ignore = "needs the reference data"]
fn root_tables_give_their_blocks_and_names() {
    let describe = |table: &[u8]| {
        let lines = parse_blocks(table).unwrap().into_iter().map(|block| {
            let ids = format!("{} {}..{}", block.ids.len(), block.ids[0], block.ids[block.ids.len() - 1]);
            format!("{:x} {:x} {ids} {}", block.content_flags, block.locales, hex(&block.content_key(table, 0)))
        });
        Vec::from_iter(lines)
    };
    let old = read("root/classic_era_v1_2blocks.root");
    assert_eq!(
        describe(&old),
        [
            "80 173f6 1487 121595..1548376 d17021350dc1882df6fc7cfc47ca890a",
            "0 2 6 804655..841640 02ba924c604a670b253aa02dbcd9441c"
        ]
    );
    assert_eq!(
        describe(&read("root/retail_11.2.7_v2_3blocks.root")),
        [
            "12080080 1f3f6 6750 121595..7484795 d17021350dc1882df6fc7cfc47ca890a",
            "120c0080 1f3f6 1190 121608..6872674 7b2b9a5eb47e622cf9f4844413e62875",
            "12120080 1f3f6 2362 471341..6872693 f1eb927b7b94e77c09569bd3c031e4e0",
        ]
    );
    let blocks = parse_blocks(&old).unwrap();
    for (name, hash, id) in [
        ("Creature/Skeleton/Skeleton.m2", 0x8a32_ad8d_a218_fe21, 125_942),
        ("Character/Scourge/Male/ScourgeMale.m2", 0xffc6_af3d_2fbf_9ae6, 121_768),
    ] {
        assert_eq!(name_hash(name), hash);
        assert!(blocks[0].names(&old).any(|named| named == NamedId { hash, id }));
    }
}

#[test]
#[ignore = "needs the reference data"]
fn build_infos_have_one_active_build() {
    for (version, count) in [("6.0.3", 1), ("8.0.1", 2)] {
        let text = text(&format!("build-info/wow-{version}.build.info"));
        let rows = parse_build_info(&text);
        assert_eq!([rows.len(), rows.iter().filter(|row| row.is_active).count()], [count, 1]);
        assert!(rows.iter().all(|row| text.contains(&format!("|{}|{}|", u8::from(row.is_active), row.build_key))));
    }
}
