//! Parquet and Arrow, with their own types.

use std::sync::Arc;

use arrow_array::builder::{ListBuilder, StringBuilder};
use arrow_array::types::Int8Type;
use arrow_array::*;
use arrow_ipc::CompressionType;
use arrow_ipc::writer::{FileWriter, IpcWriteOptions, StreamWriter};
use parquet::arrow::ArrowWriter;
use parquet::file::properties::WriterProperties;

use super::*;

const JUNE_14: i64 = 18_792;
const OCTOBER_3: i64 = 19_268;

/// [`TIDY`], with some columns replaced or added.
fn table(changes: Vec<(&str, ArrayRef)>) -> RecordBatch {
    let mut columns: Vec<(&str, ArrayRef)> = vec![
        ("subject", Arc::new(LargeStringArray::from(vec!["Renée", "Noor"]))),
        ("predicate", Arc::new(DictionaryArray::<Int8Type>::from_iter(["lives_in", "works_at"]))),
        ("object", Arc::new(StringViewArray::from(vec!["Århus", "Café Azul"]))),
        ("valid_from", Arc::new(Date32Array::from(vec![JUNE_14 as i32, OCTOBER_3 as i32]))),
        ("confidence", Arc::new(Float32Array::from(vec![0.85, 0.5]))),
        ("confirmed", Arc::new(BooleanArray::from(vec![Some(true), None]))),
    ];
    columns.retain(|(name, _)| changes.iter().all(|(changed, _)| changed != name));
    RecordBatch::try_from_iter(columns.into_iter().chain(changes)).unwrap()
}

fn parquet(batches: &[RecordBatch], codec: &str) -> Vec<u8> {
    let properties = WriterProperties::builder().set_compression(codec.parse().unwrap()).build();
    let mut writer =
        ArrowWriter::try_new(Vec::new(), batches[0].schema(), Some(properties)).unwrap();
    batches.iter().for_each(|batch| writer.write(batch).unwrap());
    writer.into_inner().unwrap()
}

fn arrow_stream(batch: &RecordBatch) -> Vec<u8> {
    let mut writer = StreamWriter::try_new(Vec::new(), &batch.schema()).unwrap();
    writer.write(batch).unwrap();
    writer.into_inner().unwrap()
}

#[test]
fn every_container_and_codec_is_read() {
    let batch = table(vec![]);
    for codec in ["uncompressed", "snappy", "gzip(1)", "brotli(1)", "zstd(1)", "lz4_raw"] {
        assert_eq!(claims(parquet(std::slice::from_ref(&batch), codec)), claims(TIDY), "{codec}");
    }
    assert_eq!(claims(arrow_stream(&batch)), claims(TIDY));
    for codec in [CompressionType::LZ4_FRAME, CompressionType::ZSTD] {
        let options = IpcWriteOptions::default().try_with_compression(Some(codec)).unwrap();
        let mut writer =
            FileWriter::try_new_with_options(Vec::new(), &batch.schema(), options).unwrap();
        writer.write(&batch).unwrap();
        assert_eq!(claims(writer.into_inner().unwrap()), claims(TIDY));
    }
}

#[test]
fn real_types_mean_what_their_text_would() {
    let nanos = TimestampNanosecondArray::from(vec![
        JUNE_14 * 86_400_000_000_000,
        OCTOBER_3 * 86_400_000_000_000,
    ]);
    let interval =
        StructArray::try_from(vec![("start", Arc::new(nanos.clone()) as ArrayRef)]).unwrap();
    let decimals = Decimal128Array::from(vec![8500, 5000]).with_precision_and_scale(5, 4).unwrap();
    let changes: [Vec<(&str, ArrayRef)>; 5] = [
        vec![("valid_from", Arc::new(nanos))],
        vec![
            ("valid_from", Arc::new(Int32Array::new_null(2))),
            ("validity_interval", Arc::new(interval)),
        ],
        vec![("valid_to", Arc::new(Date32Array::from(vec![i32::MAX, 2_932_896])))],
        vec![("confidence", Arc::new(decimals))],
        vec![("confirmed", Arc::new(Int8Array::from(vec![1, 0])))],
    ];
    // A timestamp is more precise than the date that it equals.
    let said = |all: Vec<Claim>| {
        Vec::from_iter(all.into_iter().map(|it| Claim { precision: Default::default(), ..it }))
    };
    for change in changes {
        assert_eq!(said(claims(parquet(&[table(change)], "snappy"))), said(claims(TIDY)));
    }
    let mut flags = ListBuilder::new(StringBuilder::new());
    flags.extend([None, Some([Some("x"), Some("y")])]);
    let flagged = claims(arrow_stream(&table(vec![("flags", Arc::new(flags.finish()))])));
    assert_eq!((flagged[0].flags.len(), shown(&flagged[1].flags)), (0, shown(&["x", "y"])));
}

#[test]
fn only_a_timestamp_without_a_zone_takes_the_worlds() {
    let options = Options { zone: Zone::named("Asia/Tokyo").unwrap(), ..options() };
    let start = |column: TimestampSecondArray| {
        let file = arrow_stream(&table(vec![("valid_from", Arc::new(column))]));
        read_with(file, &options).unwrap().claims[0].value.valid_from.to_string()
    };
    let seconds = TimestampSecondArray::from(vec![0, 0]);
    assert_eq!(start(seconds.clone()), "1969-12-31T15:00:00Z");
    assert_eq!(start(seconds.with_timezone("+02:00")), "1970-01-01T00:00:00Z");
}

#[test]
fn a_bad_row_has_its_number_and_a_cut_file_is_refused() {
    let confidence =
        |values| table(vec![("confidence", Arc::new(Float64Array::from(values)) as ArrayRef)]);
    let mut batches = vec![confidence(vec![1.0, 1.0]); 5];
    batches.push(confidence(vec![1.0, f64::NAN]));
    let file = parquet(&batches, "snappy");
    assert!(read(file.clone()).bad_rows[0].to_string().starts_with("line 12: confidence \"NaN\""));
    assert!(refusal(&file[..file.len() - 9]).contains("Parquet file is cut short"));
    let stream = arrow_stream(&batches[0]);
    assert!(refusal(&stream[..stream.len() - 30]).contains("Arrow file is cut short"));
}

#[test]
fn damage_anywhere_never_yields_more_rows_or_a_panic() {
    for file in [parquet(&[table(vec![])], "snappy"), arrow_stream(&table(vec![]))] {
        for at in (0..file.len()).step_by(5) {
            let mut damaged = file.clone();
            damaged[at] ^= [0x7f, 0x80, 0x01][at % 3];
            assert!(!read_with(damaged, &options()).is_ok_and(|it| it.claims.len() > 2), "{at}");
        }
    }
}
