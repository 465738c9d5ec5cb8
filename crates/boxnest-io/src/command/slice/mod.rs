//! Cuts the images and labels of a data set into windows, and writes those as a new data set.

mod coco;
mod companions;
mod cutting;
mod gather;
mod layout;
mod preview;
mod scenes;
mod voc;
mod yolo;

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use serde::Serialize;

use super::job::prepare;
use super::origin::origin_of;
use crate::check::{Batch, Search};
use crate::model::{Doubt, Error, InFile, Result, limits, lock, message};
use crate::report::{Depth, Report};
use crate::run::{Job, Spill, for_each};
use crate::sink::{Footprint, Keeping, Pending, Tree};
use crate::source::{ArchivePath, extension, is_stdin};
use crate::value::{Needs, Options, SliceOptions, count_of};
use companions::Replacements;
use cutting::{Cut, cut_scene};
use gather::{Gathered, LabelFile, Piece};
use layout::{Layout, Sliced};
use scenes::{Scene, Scenes};
pub use {cutting::Fate, preview::Preview};

/// What `slice` did.
#[derive(Default, Serialize)]
pub struct Slices {
    pub sliced_images: u64,
    pub windows: u64,
    /// The labels in all windows together.
    pub written: u64,
    /// Those of them that are a part of a label.
    pub clipped: u64,
    /// The valid labels that no window kept.
    pub lost: u64,
    /// Why each image or mask that was left out could not be sliced.
    pub left_out: Vec<String>,
    #[serde(skip)]
    pub previews: Vec<Preview>,
}

/// The folder does not appear until it is committed, and if a doubt stands in the way there is none.
pub fn slice(
    path: &Path,
    options: &Options,
    how: &SliceOptions,
    wants_previews: bool,
    mut footprint: Footprint,
) -> Result<(Report, Slices, Pending)> {
    how.size.windows([1, 1], how.overlap).map_err(Error::new)?;
    if is_stdin(path) {
        return Err(Error::new("slice takes a data set as a file, a folder or a zip; name one"));
    }
    let claim = footprint.claim(Some(&how.output))?;
    let job = prepare_slice(path, options, how)?;
    let origin = origin_of(path, &job)?;
    let tree = Tree::open(path, claim)?;
    let cuts_parts = !options.read.no_parts;
    let mut gathered = Gathered::default();
    let gather = |batch: &Batch, piece: &mut Piece, _: &mut Spill<Piece>| {
        Piece::of(batch, cuts_parts).map(|new| *piece = new)
    };
    let mut report = job.run(&[PathBuf::from(path)], &gather, &mut gathered)?;
    let trusts_files = options.run.allow.contains(&Doubt::ResizedImages);
    report.remarks.allowed.retain(|doubt| trusts_files || !doubt.is(Doubt::ResizedImages));
    // Hints are about the labels as they were, and their advice is for other commands.
    report.remarks.hints.clear();
    if report.remarks.obstacle(false).is_some() {
        return Ok((report, Slices::default(), Pending::default()));
    }
    if gathered.files.is_empty() {
        let why = message!("has no files of labels; check the path, or give `--format`");
        return Err(Error::new(why)).in_file(path);
    }

    let layouts = layouts_of(&gathered.files)?;
    let mut scenes = Scenes::new(&job, &origin.path);
    for (file, layout) in gathered.files.iter().zip(&layouts) {
        scenes.add_labelled(file, &**layout, trusts_files);
    }
    refuse_without_images(&scenes, how).in_file(path)?;
    if gathered.files.iter().any(|file| !is_coco(file)) && !how.labels_only {
        scenes.add_unlabelled();
    }
    refuse_too_many_windows(&scenes.all, how)?;

    let min_inside = how.min_inside.unwrap_or(0.0);
    let keeping = Keeping { min_inside, min_size: how.min_size, cuts_parts };
    let cuts = cut_all(&scenes.all, how, &Sliced { tree: &tree, keeping }, &job)?;
    layouts.iter().try_for_each(|layout| layout.finish(&tree))?;

    let mut slices = Slices {
        lost: gathered.unusable + scenes.lost_labels,
        left_out: [&gathered.faults[..], &scenes.faults].concat(),
        previews: if wants_previews { preview::previews(&cuts) } else { Vec::new() },
        ..Slices::default()
    };
    let mut replacements = Replacements::default();
    for (scene, cut) in cuts {
        slices.add(&cut);
        // Lists in VOC go by the name of the labels, which need not be that of the image.
        if let Some(labelling) = &scene.labelling {
            replacements.add_alias(&labelling.file.place(), &scene.place, &cut.windows);
        }
        replacements.add(&scene.place, cut.windows);
    }
    for file in &gathered.companions {
        replacements.copy(file, &origin.path, options.read.encoding, &tree)?;
    }
    Ok((report, slices, tree.finish()?))
}

impl Slices {
    fn add(&mut self, cut: &Cut) {
        self.sliced_images += u64::from(cut.fault.is_none());
        self.windows += cut.windows.len() as u64;
        self.written += cut.written;
        self.clipped += cut.clipped;
        self.lost += cut.labels.iter().filter(|(_, fate)| *fate == Fate::Lost).count() as u64;
        self.left_out.extend(cut.fault.clone());
    }
}

fn prepare_slice(path: &Path, options: &Options, how: &SliceOptions) -> Result<Job> {
    let needs = Needs {
        slice: true,
        clip: true,
        rewrite: true,
        pixels: how.min_size.is_some_and(|size| size.is_in_pixels),
        min_size: how.min_size,
        ..Needs::default()
    };
    let mut options = options.clone();
    // Parts are moved even where they are not cut, and resized images are named one by one.
    options.read.no_parts = false;
    options.run.allow.push(Doubt::ResizedImages);
    if options.read.images.is_none() && !(how.labels_only && declares_sizes(path, &options)?) {
        let is_folder = path.is_dir() || ArchivePath::of(path).is_some();
        let beside = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        let folder = if is_folder { path } else { beside.unwrap_or(Path::new(".")) };
        options.read.images = Some(folder.into());
    }
    prepare(&options, needs, Search::First, Depth::default())
}

/// YOLO's labels, which are plain text, give no size. All others do.
fn declares_sizes(path: &Path, options: &Options) -> Result<bool> {
    let job = prepare(options, Needs::default(), Search::First, Depth::default())?;
    let files = job.list(&[path.into()])?.files;
    Ok(files.iter().any(|file| ["json", "xml", "gz"].contains(&&extension(file.name())[..])))
}

fn is_coco(file: &LabelFile) -> bool {
    file.source.info.format == "coco"
}

fn layouts_of(files: &[LabelFile]) -> Result<Vec<Box<dyn Layout + '_>>> {
    let folders: Vec<_> = files
        .iter()
        .filter(|file| is_coco(file))
        .map(|file| file.place().with_file_name(""))
        .collect();
    let mut layouts = Vec::<Box<dyn Layout>>::new();
    for file in files {
        let within = |error: Error| error.within(&file.source.name);
        layouts.push(match file.source.info.format {
            "coco" => {
                let own = file.place().with_file_name("");
                let has_neighbours = folders.iter().filter(|it| **it == own).nth(1).is_some();
                Box::new(coco::Coco::new(file, has_neighbours).map_err(within)?)
            }
            "voc" => Box::new(voc::Voc::new(file).map_err(within)?),
            _ => Box::new(yolo::Yolo(file)),
        });
    }
    Ok(layouts)
}

fn refuse_without_images(scenes: &Scenes, how: &SliceOptions) -> Result<()> {
    let Some(first) = scenes.faults.first().filter(|_| scenes.missing == scenes.faults.len())
    else {
        return Ok(());
    };
    if !scenes.all.is_empty() {
        return Ok(());
    }
    let mut why = message!("none of its images was found; name their folder with `--images DIR`");
    if !how.labels_only {
        why.append(message!(", or give `--labels-only`"));
    }
    why.append(message!(". The first: {}", first));
    Err(Error::new(why).coded("no-images"))
}

fn refuse_too_many_windows(scenes: &[Scene], how: &SliceOptions) -> Result<()> {
    let windows = scenes.iter().filter_map(|scene| how.size.windows(scene.size, how.overlap).ok());
    if windows.map(|windows| windows.count()).fold(0, u64::saturating_add) > limits::WINDOWS {
        return Err(Error::new(message!(
            "this would make more than the limit of {}; give a greater `--size`, or less `--overlap`",
            count_of(limits::WINDOWS, "window")
        )));
    }
    Ok(())
}

/// Each thread holds one image at a time. The results are in the order of the scenes.
fn cut_all<'s, 'a>(
    scenes: &'s [Scene<'a>],
    how: &SliceOptions,
    output: &Sliced,
    job: &Job,
) -> Result<Vec<(&'s Scene<'a>, Cut)>> {
    let tasks: Vec<_> = scenes.iter().map(|scene| (scene, Mutex::default())).collect();
    let watch = &job.request.watch;
    for_each(&tasks, job.threads, watch, |(scene, result)| {
        let cut = cut_scene(scene, how, output, watch)?;
        *lock(result) = cut;
        Ok(())
    })?;
    Ok(tasks.iter().map(|(scene, result)| (*scene, std::mem::take(&mut *lock(result)))).collect())
}
