//! Makes an engine for Windows look like its game: no console, and the game's icon, name and version.

use std::error::Error;

use editpe::constants::IMAGE_SUBSYSTEM_WINDOWS_GUI;
use editpe::types::{VersionU16, VersionU32};
use editpe::{Image, VersionInfo, VersionStringTable};
use ico::{IconDir, IconDirEntry, IconImage, ResourceType};
use runewheel_content::Manifest;
use runewheel_draw::Pixmap;

use super::{CliResult, cannot_pack};

const ICON_SIDES: [u32; 5] = [16, 32, 48, 64, 256];
/// The language and the code page of the version's texts: US English and Unicode.
const TRANSLATION: [u16; 2] = [0x0409, 0x04b0];

pub(super) fn with_resources(program: Vec<u8>, manifest: &Manifest) -> CliResult<Vec<u8>> {
    edit(program, manifest).map_err(cannot_pack)
}

fn edit(program: Vec<u8>, manifest: &Manifest) -> Result<Vec<u8>, Box<dyn Error>> {
    let mut image = Image::parse(program)?;
    image.set_subsystem(IMAGE_SUBSYSTEM_WINDOWS_GUI);
    let mut resources = image.resource_directory().cloned().unwrap_or_default();
    resources.set_version_info(&version_info(manifest))?;
    if let Some(icon) = &manifest.icon {
        resources.remove_main_icon()?;
        resources.set_main_icon(ico(icon)?)?;
    }
    image.set_resource_directory(resources)?;
    Ok(image.data().into())
}

fn version_info(manifest: &Manifest) -> VersionInfo {
    // Windows compares four numbers of 16 bits each.
    let mut numbers = manifest.version.split_terminator('.').map(|it| u32::from(it.parse().unwrap_or(u16::MAX)));
    let [a, b, c, d] = [(); 4].map(|()| numbers.next().unwrap_or(0));
    let [language, code_page] = TRANSLATION;
    let mut table = VersionStringTable { key: format!("{language:04X}{code_page:04X}"), ..Default::default() };
    let (title, version) = (&manifest.title, &manifest.version);
    let texts =
        [("FileDescription", title), ("FileVersion", version), ("ProductName", title), ("ProductVersion", version)];
    table.strings.extend(texts.map(|(key, text)| (key.into(), text.replace('\0', ""))));

    let vars = vec![VersionU16 { major: language, minor: code_page }];
    let mut it = VersionInfo { strings: vec![table], vars, ..Default::default() };
    it.info.file_version = VersionU32 { major: a << 16 | b, minor: c << 16 | d };
    it.info.product_version = it.info.file_version;
    it
}

fn ico(icon: &Pixmap) -> std::io::Result<Vec<u8>> {
    let (mut directory, mut bytes) = (IconDir::new(ResourceType::Icon), Vec::new());
    for side in ICON_SIDES {
        let image = IconImage::from_rgba_data(side, side, icon.fitted(side).pixels().as_flattened().into());
        directory.add_entry(IconDirEntry::encode(&image)?);
    }
    directory.write(&mut bytes).map(|()| bytes)
}
