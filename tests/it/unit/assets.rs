//! Tests of the shared cache, file search and decoding.

mod cache {
    use std::sync::Mutex;

    use polykiln::internals::assets::{CacheValue, SharedCache};

    #[test]
    fn the_oldest_unused_entry_is_evicted() {
        let cache = SharedCache::new(3_500_000);
        let made = Mutex::new(String::new());
        let get = |key: &str| {
            let make = || {
                made.lock().unwrap().push_str(key);
                Ok(CacheValue { value: (), bytes: 1_000_000 })
            };
            cache.get_or_load(key, make).unwrap()
        };
        let _held = get("a");
        for key in ["b", "c", "b", "d", "a", "b", "c"] {
            get(key);
        }
        assert_eq!(*made.lock().unwrap(), "abcdc");
    }
}

mod blte {
    use polykiln::internals::assets::archive::casc::blte;

    const CHUNK_BYTES: usize = 1 << 18;

    fn unpack(chunks: &[Vec<u8>]) -> Result<Vec<u8>, polykiln::Error> {
        let word = |value: usize| (value as u32).to_be_bytes();
        let mut file = [*b"BLTE", word(12 + 24 * chunks.len()), word(0x0f << 24 | chunks.len())].concat();
        for chunk in chunks {
            file.extend([&word(chunk.len())[..], &word(CHUNK_BYTES), &[0; 16]].concat());
        }
        file.extend(chunks.concat());
        blte::unpack(|offset, len| Ok(file[offset..][..len].to_vec()), file.len(), usize::MAX).map(|file| file.bytes)
    }

    #[test]
    fn a_large_table_unpacks_in_order_and_fails_on_its_first_bad_chunk() {
        let parts = Vec::from_iter((0..40).map(|index| vec![index; CHUNK_BYTES]));
        let pack = |part: &Vec<u8>| match part[0] % 8 {
            0 => [&b"Z"[..], &miniz_oxide::deflate::compress_to_vec_zlib(part, 1)].concat(),
            _ => [&b"N"[..], part].concat(),
        };
        let mut chunks = Vec::from_iter(parts.iter().map(pack));
        assert!(unpack(&chunks).unwrap() == parts.concat());
        chunks[3][0] = b'4';
        chunks[4][0] = b'?';
        assert!(unpack(&chunks).unwrap_err().to_string().contains("lz4"));
    }
}

mod prefetch {
    use std::io;
    use std::path::Path;
    use std::sync::{Arc, mpsc};
    use std::time::Duration;

    use polykiln::internals::assets::{Assets, Prefetch, SharedCache, Store};
    use polykiln::{DirEntry, DiskFs, FileSystem, Metadata, ReadSeek};

    /// The disk, which sends a message each time that a file is opened.
    struct Watched(mpsc::Sender<()>);

    impl FileSystem for Watched {
        fn metadata(&self, path: &Path) -> io::Result<Metadata> {
            DiskFs.metadata(path)
        }

        fn read_dir(&self, path: &Path) -> io::Result<Vec<DirEntry>> {
            DiskFs.read_dir(path)
        }

        fn open(&self, path: &Path) -> io::Result<Box<dyn ReadSeek + '_>> {
            self.0.send(()).unwrap();
            DiskFs.open(path)
        }
    }

    #[test]
    fn a_spare_thread_decodes_a_texture_once_and_the_job_does_not_come_to_depend_on_it() {
        let folder = tempfile::tempdir().unwrap();
        image::RgbImage::new(3, 2).save(folder.path().join("skin.png")).unwrap();
        let (sender, opened) = mpsc::channel();
        let store = Store::new(Arc::new(Watched(sender)), Arc::new(SharedCache::new(1 << 20)));
        let store = Arc::new(store.with_spare_threads(1).with_journal());
        let assets = Assets::new(&store, &folder.path().join("model.x"), None, &[]).unwrap();

        let prefetch = Prefetch::new(&assets, |assets| Vec::from_iter(assets.find("skin.png")));
        prefetch.during(|| opened.recv_timeout(Duration::from_secs(60))).unwrap();
        assert!(store.take_journal().is_empty() && assets.usage().read.is_empty());
        // The journal would open the file for its digest.
        let assets = assets.untracked();
        assert_eq!(assets.texture(&assets.find("skin.png").unwrap()).unwrap().base().width(), 3);
        assert!(opened.try_recv().is_err());
    }

    #[test]
    fn nothing_is_searched_for_without_a_spare_thread() {
        let assets = Assets::new(&Arc::default(), Path::new("model.x"), None, &[]).unwrap();
        assert_eq!(Prefetch::new(&assets, |_| unreachable!()).during(|| 7), 7);
    }
}

mod search {
    use std::path::Path;
    use std::sync::Arc;

    use polykiln::internals::assets::{Asset, Assets};

    fn folder_with(files: &[&str]) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        for file in files {
            let path = folder.path().join(file);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, file).unwrap();
        }
        folder
    }

    fn assets(top: &Path, model: &str, extra: &[&str]) -> Assets {
        let extra: Vec<_> = extra.iter().map(|name| top.join(name)).collect();
        let mut assets = Assets::new(&Arc::default(), &top.join(model), None, &extra).unwrap();
        assets.find_root(&["objects3d"], 1, |tree, _| tree.find("marker").is_some().into());
        assets
    }

    #[test]
    fn paths_ignore_case_and_slashes_but_never_leave_the_root() {
        let top = folder_with(&["game/Objects3D/a.3do", "game/Textures/Wall.BMP", "secret.bmp"]);
        let assets = assets(top.path(), "game/Objects3D/a.3do", &[]);
        let wall = Some(top.path().join("game/Textures/Wall.BMP"));
        for path in ["textures\\wall.bmp", "./TEXTURES//WALL.bmp", "nowhere/../textures/wall.bmp", "/textures/wall.bmp"]
        {
            assert_eq!(assets.find(path).map(|file| file.path().to_owned()), wall, "{path}");
        }
        assert!(assets.find("../secret.bmp").is_none());
        assert!(assets.find(top.path().join("secret.bmp").to_str().unwrap()).is_none());
    }

    #[test]
    fn the_root_is_the_game_or_else_where_the_files_are_or_else_the_models_folder() {
        let top = folder_with(&["a/objects3d/x/m", "b/marker", "b/1/2/m", "b/1/2/3/4/5/6/m"]);
        let root = |model| assets(top.path(), model, &[]).root().path().strip_prefix(top.path()).unwrap().to_owned();
        assert_eq!(root("a/objects3d/x/m"), Path::new("a"));
        assert_eq!(root("b/1/2/m"), Path::new("b"));
        assert_eq!(root("b/1/2/3/4/5/6/m"), Path::new("b/1/2/3/4/5/6"));
    }

    #[test]
    fn an_earlier_root_hides_a_name_in_a_later_one() {
        let top = folder_with(&["mod/m", "mod/t/b.gaf", "mod/t/_.gaf", "mod/t/c.txt", "base/T/A.GAF", "base/T/B.GAF"]);
        let files = assets(top.path(), "mod/m", &["base"]).files("t", "gaf");
        assert_eq!(files.iter().map(Asset::name).collect::<Vec<_>>(), ["b.gaf", "_.gaf", "A.GAF"]);
    }
}

mod reader {
    use polykiln::internals::assets::reader::Reader;

    #[test]
    fn a_short_read_names_its_byte() {
        let mut reader = Reader::new(&[1, 2, 3, 4, 5]);
        assert_eq!(reader.u16().unwrap(), 0x0201);
        assert_eq!(reader.u32().unwrap_err().to_string(), "byte 2: 4 bytes are needed, but the file ends at byte 5");
    }

    #[test]
    fn an_absurd_count_is_refused_before_anything_is_allocated() {
        assert!(Reader::new(&[0; 8]).records(usize::MAX / 2, 12).is_err());
        assert_eq!(Reader::new(&[0; 8]).at(99).records(0, 12).unwrap().len(), 0);
    }
}

mod text {
    use polykiln::internals::assets::text::decode;
    #[test]
    fn text_reads_alike_however_windows_saved_it() {
        let utf16: Vec<u8> = "\u{feff}é\r\nb".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in ["é\nb".as_bytes(), "\u{feff}é\r\nb".as_bytes(), b"\xe9\rb", &utf16] {
            assert_eq!(decode(bytes), "é\nb");
        }
    }
}

mod images {
    use image::ImageFormat;
    use polykiln::internals::assets::image::decode;

    #[test]
    fn a_file_may_lack_what_follows_its_last_texel() {
        for (format, cut) in [(ImageFormat::Bmp, 1), (ImageFormat::Png, 12)] {
            let mut file = std::io::Cursor::new(Vec::new());
            image::RgbImage::from_pixel(1, 1, image::Rgb([10, 20, 30])).write_to(&mut file, format).unwrap();
            let file = file.into_inner();
            assert_eq!(decode(&file[..file.len() - cut]).unwrap().base().row(0), [[10, 20, 30, 255]]);
        }
    }

    #[test]
    fn a_tga_may_declare_alpha_that_it_lacks() {
        let file = [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 24, 8, 30, 20, 10];
        assert_eq!(decode(&file).unwrap().base().row(0), [[10, 20, 30, 255]]);
    }
}
