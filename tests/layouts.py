"""One made-up cohort, and a writer for each layout in which users bring such data.

Each writer takes a folder and returns the keywords with which `read_cohort` reads what it wrote.
"""

import csv
import gzip
import io
import shutil

import numpy as np
import pandas as pd

from cchains_core import Question, read_cohort

N_NORMAL, N_TUMOUR = 12, 24
SAMPLES = [f"TCGA-AB-{1000 + n}-11A" for n in range(N_NORMAL)] + [
    f"TCGA-AB-{1000 + n}-01A" for n in range(N_TUMOUR)
]
GROUPS = ["normal"] * N_NORMAL + ["tumour"] * N_TUMOUR
GENES = ["NA", "nan", "007", "Cancer", "TRUE", "1e5", *(f"ENSG{n:011d}.{n % 7}" for n in range(54))]
SYMBOLS = [f"SYM{n}" for n in range(len(GENES))]
SHEET = pd.DataFrame({"sample": SAMPLES, "group": GROUPS})


def _expression():
    """Genes that switch on or off as tumours progress, some of them silent in normal tissue."""
    rng = np.random.default_rng(4)
    progression = np.r_[np.zeros(N_NORMAL), rng.random(N_TUMOUR)]
    switched = progression + rng.normal(0, 0.1, (len(GENES), len(SAMPLES))) > rng.random((len(GENES), 1))
    levels = rng.lognormal(2, 2.5, (len(GENES), 1)) * rng.lognormal(0, 0.2, switched.shape)
    values = levels * np.where(switched, rng.choice([0.2, 5], (len(GENES), 1)), 1)
    values[::5] = np.where(switched[::5], 0.3, 0)  # fourfold only if a log is undone exactly
    return pd.DataFrame(values, pd.Index(GENES, name="gene"), SAMPLES)


FPKM = _expression()
TSV = FPKM.to_csv(sep="\t")
LAYOUTS = {}


def layout(writer):
    LAYOUTS[writer.__name__] = writer
    return writer


def upload(name, content):
    file = io.BytesIO(content.encode() if isinstance(content, str) else content)
    file.name = name
    return file


def answered(answers, *files):
    """Read the files, giving each of the answers only once it is asked for. Also return what was asked."""
    given = {}
    while True:
        try:
            return read_cohort(*files, **given), list(given)
        except Question as question:
            assert question.keyword not in given
            given[question.keyword] = answers[question.keyword]


def put(folder, name, text):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
    return path


def with_sheet(folder, name, text, sheet=SHEET, **options):
    sheet = put(folder, "sheet.csv", sheet.to_csv(index=False))
    return {"data": put(folder, name, text), "samples": sheet, **options}


def rows(table, **options):
    return table.to_csv(sep="\t", header=False, **options)


@layout
def tsv(folder):
    return with_sheet(folder, "x.tsv", TSV)


@layout
def shuffled(folder):
    table = FPKM.sample(frac=1, random_state=1).sample(frac=1, axis=1, random_state=2)
    return with_sheet(folder, "x.csv", table.to_csv(), SHEET[::-1])


@layout
def excel_csv(folder):
    return with_sheet(folder, "x.csv", "\ufeffsep=,\r\n" + FPKM.to_csv(lineterminator=",\r\n") + ",,,\r\n")


@layout
def titled(folder):
    return with_sheet(folder, "x.tsv", "My study, part 2\n# exported\ttoday\n\n" + TSV)


@layout
def commented_header(folder):
    return with_sheet(folder, "x.tsv", "#" + TSV)


@layout
def gzipped(folder):
    return with_sheet(folder, "x.tsv.gz", TSV)


@layout
def zipped_with_its_sheet(folder):
    put(folder, "in/x.tsv", TSV)
    put(folder, "in/__MACOSX/._x.tsv", "\0")
    put(folder, "in/samples.csv", SHEET.to_csv(index=False))
    return {"data": shutil.make_archive(folder / "x", "zip", folder / "in")}


@layout
def uploads(folder):
    return {"data": [upload("x.tsv", TSV)], "samples": upload("s.csv", SHEET.to_csv(index=False))}


@layout
def xlsx(folder):
    with pd.ExcelWriter(folder / "x.xlsx") as book:
        pd.DataFrame(["Made up for a test"]).to_excel(book, sheet_name="Read me", header=False, index=False)
        # As text, since openpyxl rounds numbers to 15 digits.
        FPKM.map(repr).to_excel(book, sheet_name="FPKM", startrow=2, startcol=1)
    SHEET.to_excel(folder / "sheet.xlsx", index=False)
    return {"data": folder / "x.xlsx", "samples": folder / "sheet.xlsx"}


@layout
def parquet(folder):
    FPKM.to_parquet(folder / "x.parquet")
    SHEET.to_parquet(folder / "sheet.parquet")
    return {"data": folder / "x.parquet", "samples": folder / "sheet.parquet"}


@layout
def dataframe(folder):
    return {"data": FPKM.reset_index(), "samples": SHEET.set_index("sample")}


@layout
def pandas_row_numbers(folder):
    return with_sheet(folder, "x.csv", FPKM.reset_index().to_csv())


@layout
def samples_in_rows(folder):
    return with_sheet(folder, "x.csv", FPKM.T.to_csv())


@layout
def samples_in_rows_with_groups(folder):
    return {"data": put(folder, "x.csv", FPKM.T.assign(Group=GROUPS).to_csv(index_label="sample"))}


@layout
def r_write_table(folder):
    table = FPKM.rename(columns=lambda name: name.replace("-", "."))
    return with_sheet(folder, "x.txt", table.to_csv(sep=" ", index_label=False, quoting=csv.QUOTE_NONNUMERIC))


@layout
def r_write_csv2(folder):
    lines = ['"";' + ";".join(f'"{sample}"' for sample in SAMPLES)]
    lines += [f'"{gene}";' + ";".join(map(str, row)).replace(".", ",") for gene, *row in FPKM.itertuples()]
    return with_sheet(folder, "x.csv", "\n".join(lines))


@layout
def thousands_separators(folder):
    return with_sheet(folder, "x.csv", FPKM.map("{:,}".format).to_csv())


def _gdc_sheet(names, **columns):
    return pd.DataFrame({"File Name": names, "Sample ID": SAMPLES, **columns}).to_csv(sep="\t", index=False)


@layout
def gdc_old_fpkm(folder):
    names = [f"{n * 7919 % 101:x}.FPKM.txt" for n in range(len(SAMPLES))]
    for name, sample in zip(names, SAMPLES, strict=True):
        put(folder, f"gdc/{name[:2]}/{name}.gz", rows(FPKM[[sample]]))
    put(folder, "gdc/MANIFEST.txt", "id\tfilename\tmd5\n")
    put(folder, "gdc/0/logs/0.parcel", "\0")
    types = ["Solid Tissue Normal" if group == "normal" else "Primary Tumor" for group in GROUPS]
    return {
        "data": folder / "gdc",
        "samples": put(folder, "s.tsv", _gdc_sheet(names, **{"Sample Type": types})),
    }


@layout
def gdc_star_in_a_tar(folder):
    names = [f"{n}.rna_seq.augmented_star_gene_counts.tsv" for n in range(len(SAMPLES))]
    measures = "unstranded stranded_first stranded_second tpm_unstranded fpkm_unstranded fpkm_uq_unstranded"
    top = "# gene-model: GENCODE v36\ngene_id\tgene_name\tgene_type\t" + measures.replace(" ", "\t") + "\n"
    top += "".join(
        f"N_{x}\t\t\t9\t9\t9\t\t\t\n" for x in ("unmapped", "multimapping", "noFeature", "ambiguous")
    )
    for name, sample in zip(names, SAMPLES, strict=True):
        table = FPKM[[]].assign(a=SYMBOLS, b="lncRNA", c=1, d=2, e=3, f=4.5, g=FPKM[sample], h=6.5)
        put(folder, f"gdc/{name[:2]}x/{name}", top + rows(table))
    sheet = _gdc_sheet(names, **{"Tissue Type": [group.title() for group in GROUPS], "Tumor Descriptor": "x"})
    return {
        "data": [
            shutil.make_archive(folder / "x", "gztar", folder / "gdc"),
            put(folder, "gdc_sample_sheet.tsv", sheet),
        ]
    }


@layout
def xena(folder):
    text = np.log2(FPKM + 1).to_csv(sep="\t", index_label="sample")
    return {"data": put(folder, "HiSeqV2", text), "scale": "log2"}


@layout
def xena_toil(folder):
    return {"data": put(folder, "tpm.gz", np.log2(FPKM + 0.001).to_csv(sep="\t", index_label="sample"))}


@layout
def log2_with_a_stated_offset(folder):
    return with_sheet(folder, "x.csv", np.log2(FPKM + 3).to_csv(), scale="log2", log_offset=3)


@layout
def log2_with_no_offset(folder):
    with np.errstate(divide="ignore"):
        return with_sheet(folder, "x.csv", np.log2(FPKM).to_csv().replace("inf", "Inf"), scale="log2")


@layout
def cbioportal(folder):
    files = []
    for name, table in (("data_mrna.txt", FPKM.iloc[:, N_NORMAL:]), ("more.txt", FPKM.iloc[::-1, :N_NORMAL])):
        table = table.rename_axis("Hugo_Symbol").rename(columns=lambda sample: sample[:15])
        table.insert(0, "Entrez_Gene_Id", [GENES.index(gene) + 100 for gene in table.index])
        files.append(put(folder, name, table.to_csv(sep="\t")))
    return {"data": files}


@layout
def files_named_for_their_groups(folder):
    table = FPKM.rename(columns=lambda sample: sample[5:])
    parts = {"Normals.csv": table.iloc[:, :N_NORMAL], "prad_tumor.csv": table.iloc[:, N_NORMAL:]}
    return {"data": [put(folder, name, part.to_csv()) for name, part in parts.items()]}


@layout
def firehose(folder):
    top = "\t".join(["Hybridization REF", *(f"{sample}-11R-A29R-07" for sample in SAMPLES)])
    top += "\ngene_id" + "\tnormalized_count" * len(SAMPLES) + "\n"
    return with_sheet(folder, "x.data.txt", top + rows(FPKM))


@layout
def gct_1_2_with_cls(folder):
    table = FPKM.rename_axis("NAME")
    table.insert(0, "Description", SYMBOLS)
    padding = "\t" * len(SAMPLES)
    text = f"#1.2\t{padding}\n{len(GENES)}\t{len(SAMPLES)}{padding}\n" + table.to_csv(sep="\t")
    labels = f"{len(SAMPLES)} 2 1\r\n# normal tumor\r\n" + "0 " * N_NORMAL + "1 " * N_TUMOUR
    return {"data": put(folder, "x.gct", text), "samples": put(folder, "x.cls", labels)}


@layout
def gct_1_3(folder):
    lines = ["#1.3", f"{len(GENES)}\t{len(SAMPLES)}\t2\t2", "\t".join(["id", "gc", "symbol", *SAMPLES])]
    lines += ["dose\t-666\t-666" + "\t2.5" * len(SAMPLES), "\t".join(["group", "na", "na", *GROUPS])]
    table = pd.concat([FPKM[[]].assign(gc=0.4, symbol=SYMBOLS), FPKM], axis=1)
    return {"data": put(folder, "x.gct", "\n".join(lines) + "\n" + rows(table))}


@layout
def geo_series_matrix(folder):
    top = '!Series_title\t"A study, with ""quotes"""\n\n!Sample_data_row_count' + f'\t"{len(GENES)}"' * len(
        SAMPLES
    )
    table = FPKM.to_csv(sep="\t", index_label="ID_REF", quoting=csv.QUOTE_NONNUMERIC)
    text = f"{top}\n!series_matrix_table_begin\n{table}!series_matrix_table_end\n"
    return with_sheet(folder, "GSE1_series_matrix.txt.gz", text)
