"""Where each public file is, and its SHA-256."""

# ruff: noqa: E501
# fmt: off

from typing import NamedTuple

HOST = "https://raw.githubusercontent.com"


class File(NamedTuple):
    """A public file, at its repository's commit in `COMMITS`."""

    repository: str
    path: str
    sha256: str


COMMITS = {
    "benedekrozemberczki/MUSAE": "5f901232957b6c9985d750aac48cda39a4b24285",
    "gaseln/KAUST_CS340_GraphProject": "3a21e97a7b43e03993ffaa6522f01452fbca7058",
    "justmarkham/pycon-2016-tutorial": "5339710562cc46c4a32a369d63f1e8751a18a54e",
    "kimiyoung/planetoid": "af6abf468a772cc055bec88c52e4d6f51b7c37e3",
    "orchidproject/active-crowd-toolkit": "2c0c194e85ca126545bd830d811ec39151bdd448",
    "palmagro/gg2vec": "c75859a2b7caa7e1bd1a6cbdf4ecf3577036ba39",
    "Sudals/DS_Music": "779d19c9c507d3b477debdb7105cfa32c5f72edc",
    "XiaoxinHe/TAPE": "26f1e43b6aa9de39a8f68ab79d1f2b607d8baf01",
    "yandex-research/heterophilous-graphs": "a431395582e929d88271309716bea4fe24ce6318",
    "yauheniyadrozd/analiza_bitcoin": "8da92f8c6fe161b1f9d270b0f6df6b1354ccc3b7",
    "yuan-li/truth-inference-at-scale": "621789b2d57324d3559dc973b2613d2296d73f55",
    "zhangyuc/SpectralMethodsMeetEM": "6204f5fcab1766cb1b2c40fc1bff53b1613ddc6c",
    "zhydhkcws/crowd_truth_infer": "8d216471071f09b9e474ee19f8d692447f982f88",
}

FILES = {
    "bitcoin/soc-sign-bitcoinotc.csv.gz": File("yauheniyadrozd/analiza_bitcoin", "soc-sign-bitcoinotc.csv.gz", "4ac08248072f2d5a3f7f79c796fa4610d16249fa9ce55015f2a0c0fc06b5522d"),
    "citeseer/citeseer.zip": File("palmagro/gg2vec", "citeseer.zip", "f7d97041bdc38d79fef34443bee50fe06721dc9520871d2082b3d0daa8dfffc4"),
    "cora/cora.zip": File("palmagro/gg2vec", "cora.zip", "9cb0311406dc2011a3c7e93515516972ce17dd702188ce99ffa02ef0c2c70f32"),
    "crowd/cf_label.csv": File("yuan-li/truth-inference-at-scale", "data/active-crowd-toolkit/CF/label.csv", "b0f98ddc9afefffcaf9670f591a3441b1bfc3eab70f8e4c35746310962920f06"),
    "crowd/cf_truth.csv": File("yuan-li/truth-inference-at-scale", "data/active-crowd-toolkit/CF/truth.csv", "8d8f1b773b310fa91e550658ef88baedc4c522ccd395a1ffa9c185327b88080f"),
    "crowd/dog_crowd.txt": File("zhangyuc/SpectralMethodsMeetEM", "src/dog_crowd.txt", "1b5c88e0e6c08b8bcfb27be2c43093af06a0d649edc6a65ad719d5204b894b24"),
    "crowd/dog_truth.txt": File("zhangyuc/SpectralMethodsMeetEM", "src/dog_truth.txt", "e1378e027b6e51b664b0c75a61e638d71bbede890cd4af2a2c4dae3718596d24"),
    "crowd/face_label.csv": File("yuan-li/truth-inference-at-scale", "data/crowd_truth_inference/s4_Face%20Sentiment%20Identification/label.csv", "fc10f625183432f6ed82d783ec0afb4a2e79009843a1c20757baad5c4e469686"),
    "crowd/face_truth.csv": File("yuan-li/truth-inference-at-scale", "data/crowd_truth_inference/s4_Face%20Sentiment%20Identification/truth.csv", "503987498b22b586a34bd9211cce88bf4fbb436396ccae3fd5e19a64a5a8dee9"),
    "crowd/polarity_label.csv": File("yuan-li/truth-inference-at-scale", "data/active-crowd-toolkit/SP_amt/label.csv", "c3ca981b7b64bde4ca2fed9b19bd3123a59e4d9b62a6931b2b61e0d8c8174a56"),
    "crowd/polarity_truth.csv": File("yuan-li/truth-inference-at-scale", "data/active-crowd-toolkit/SP_amt/truth.csv", "0ef0eb520fc75972f4a586e1b639983ec204ce4eda363d726ccef4bc4ef42fe0"),
    "crowd/rte_crowd.txt": File("zhangyuc/SpectralMethodsMeetEM", "src/rte_crowd.txt", "a51b7a607587accf7800895a8f0c005eaac28a23fbac6524432666960c5673e2"),
    "crowd/rte_truth.txt": File("zhangyuc/SpectralMethodsMeetEM", "src/rte_truth.txt", "0782ff14373c7fe3b2c652d0cc6b768512ed9edc718e2dcf790426c3045430a1"),
    "crowd/trec_label.csv": File("yuan-li/truth-inference-at-scale", "data/SpectralMethodsMeetEM/trec/label.csv", "8bfc1d6036ab5b9e489755db7ea89be80a1ec0fe523527cf7966cb52f662696b"),
    "crowd/trec_truth.csv": File("yuan-li/truth-inference-at-scale", "data/SpectralMethodsMeetEM/trec/truth.csv", "e66a5ae31d542fcf1dc929d568d2f9489245fe201e48ff322b7de1f19f9e5dd6"),
    "crowd/web_crowd.txt": File("zhangyuc/SpectralMethodsMeetEM", "src/web_crowd.txt", "5b1ad44cebdcf59d42c83393a7dc3f4aa46746f5428c4caac275350247da6d6f"),
    "crowd/web_truth.txt": File("zhangyuc/SpectralMethodsMeetEM", "src/web_truth.txt", "7ff13173d6ad447e6959fa5226bcbef756ebe34d712eae908de30036824fc94f"),
    "facebook/facebook.json": File("benedekrozemberczki/MUSAE", "input/features/facebook.json", "ea870537646a93642a0008d38aa9bfeff02018070ba97b1f3f469d9622626436"),
    "facebook/facebook_edges.csv": File("benedekrozemberczki/MUSAE", "input/edges/facebook_edges.csv", "7c50d8f02a75cc0829577814a1fc14535164daa38d79c3612340c9e9cdbd4022"),
    "facebook/facebook_target.csv": File("benedekrozemberczki/MUSAE", "input/target/facebook_target.csv", "7bd96eafea3c2ca40f44bfa9e73642194696c21e38c7b29ed409c32ad14075cd"),
    "gpt/cora.csv": File("XiaoxinHe/TAPE", "gpt_preds/cora.csv", "25e630adc28842ba0e063aedd5aa9de85ac93e4ed748515cfa943c4381054947"),
    "heterophilous/actor.npz": File("yandex-research/heterophilous-graphs", "data/actor.npz", "c350eef06b2c2a9bf8218be2b57cac6d4003d0922eb597a039e9123f75817816"),
    "heterophilous/chameleon_filtered.npz": File("yandex-research/heterophilous-graphs", "data/chameleon_filtered.npz", "bf46f07e1fb5249280447e5fe3100f3e82fc4b93ad1e13ffcfdec924b6ac0bb5"),
    "heterophilous/minesweeper.npz": File("yandex-research/heterophilous-graphs", "data/minesweeper.npz", "e664c8dacf1e8ac466c2c09ed4b237bd2c5541f47a6eae9c6092cb87f16412b3"),
    "music/MS.csv": File("orchidproject/active-crowd-toolkit", "Data/MS.csv", "fb9e0b146723c93dac71d1ed601a736cf94fed3b444f4921d6c4e57b4505c06a"),
    "music/features_30_sec.csv": File("Sudals/DS_Music", "Data/features_30_sec.csv", "e5fe20f4e2f61d1aa3e07b17ffdea6b565970b3a1811746bd31f182a401fc3bc"),
    "planetoid/ind.citeseer.allx": File("kimiyoung/planetoid", "data/ind.citeseer.allx", "2ac30345d95c9ec933a817ee0bdd6a5f077f8c184a20e696910192d534414668"),
    "planetoid/ind.citeseer.ally": File("kimiyoung/planetoid", "data/ind.citeseer.ally", "f704b2d986dde6c2669934de1f3ae5696a6cf9455c0f6b2646a2d135ea0a1c95"),
    "planetoid/ind.citeseer.graph": File("kimiyoung/planetoid", "data/ind.citeseer.graph", "d79a4ef9d3e7169aee8946145f6b7306e35bc79bffad26346cfb94e10e9912a7"),
    "planetoid/ind.citeseer.test.index": File("kimiyoung/planetoid", "data/ind.citeseer.test.index", "2af990671580b6b2df5d158d1038f8292e30c9cd821b5453f399659b25b723d4"),
    "planetoid/ind.citeseer.tx": File("kimiyoung/planetoid", "data/ind.citeseer.tx", "539a8906a2da97628d212f2fdd668c109a8b3f0d36574b59e5d3fd5b5303da21"),
    "planetoid/ind.citeseer.ty": File("kimiyoung/planetoid", "data/ind.citeseer.ty", "55e5bd1ba1e733a04598753ad1a8d57957f4b8f89e74519f41f4f4938767e4ce"),
    "planetoid/ind.cora.allx": File("kimiyoung/planetoid", "data/ind.cora.allx", "9419ba2f26f5c35243db64aba110e0f35a04851609e0dc5433450676ca6b8543"),
    "planetoid/ind.cora.ally": File("kimiyoung/planetoid", "data/ind.cora.ally", "2b998f5cc7fedc86e7f97ca2498f47a1ffc1462c29e2d578b23bf3f62b6e7d71"),
    "planetoid/ind.cora.graph": File("kimiyoung/planetoid", "data/ind.cora.graph", "58f13302f39dde8852dad6fe6d15b89b077b6d7f837626bce671ef80344b383d"),
    "planetoid/ind.cora.test.index": File("kimiyoung/planetoid", "data/ind.cora.test.index", "297ce89af2b51a6a194181c7dbe1796c6a1cf9cd9349a88383b1b1e227867875"),
    "planetoid/ind.cora.tx": File("kimiyoung/planetoid", "data/ind.cora.tx", "b9afbaa4a400df991f6f02ef677e1e44da55ffc04801fd02f9e673987829226a"),
    "planetoid/ind.cora.ty": File("kimiyoung/planetoid", "data/ind.cora.ty", "41f5ac76596a1699cc33f53084a2419e92961c42bb75f36fc38e616d348532ad"),
    "product/answer.csv": File("zhydhkcws/crowd_truth_infer", "datasets/d_jn-product/answer.csv", "ca69e3f2cba3d6f9c3b3ecc2f8d2a81afcd747d0b91aa5ab18608a5715e26adc"),
    "product/truth.csv": File("zhydhkcws/crowd_truth_infer", "datasets/d_jn-product/truth.csv", "9a5757c726ef1a32b05f6a675924c483b24d602c61b1a2d087ab3d84f90b3766"),
    "pubmed/ind.pubmed.allx": File("kimiyoung/planetoid", "data/ind.pubmed.allx", "508e538e2abdccdd54c4d3e9f49d638b4af7107d85845f66ddea5a5152658b7e"),
    "pubmed/ind.pubmed.ally": File("kimiyoung/planetoid", "data/ind.pubmed.ally", "0c37bbe3b5014ec365e9d393cf4791925e5ed94fb194305d74f064a8d7b50f0e"),
    "pubmed/ind.pubmed.graph": File("kimiyoung/planetoid", "data/ind.pubmed.graph", "5b89f0036ca22909471f1e6558eb42fa06e0c730a577bde5b058b40638f81dc9"),
    "pubmed/ind.pubmed.test.index": File("kimiyoung/planetoid", "data/ind.pubmed.test.index", "b101d421688bbaecbd82e8a18f1e282378d6830f3a37666f28ebc47f844341b5"),
    "pubmed/ind.pubmed.tx": File("kimiyoung/planetoid", "data/ind.pubmed.tx", "4eb5f5d0f30f26497eb0ac6ac9719d09c67e284f1ed0385c93f3ef27a671da3d"),
    "pubmed/ind.pubmed.ty": File("kimiyoung/planetoid", "data/ind.pubmed.ty", "ee2e0d4819d9fbcc403689c3bf2e49face401b605932f093bc58ab6461130fdd"),
    "sms/sms.tsv": File("justmarkham/pycon-2016-tutorial", "data/sms.tsv", "7d039a24a6083ed9ef0f806ebad56bbb976e3aeb8de05669173bfdc4996c239d"),
    "webkb/cornell.cites": File("gaseln/KAUST_CS340_GraphProject", "data/WebKB/cornell.cites", "9b553733f8621bde1e149b2570da31701d6c41ac1263a4d1e94bc9fd08054a13"),
    "webkb/cornell.content": File("gaseln/KAUST_CS340_GraphProject", "data/WebKB/cornell.content", "28d1a6593981e47859965341735b2b9e1b42ea96502dad3c0857b3bf8967e960"),
    "webkb/texas.cites": File("gaseln/KAUST_CS340_GraphProject", "data/WebKB/texas.cites", "c7b6cc42170870e4470dafd9ad9330422d42ae2a1f3a746aba93039dc8b41710"),
    "webkb/texas.content": File("gaseln/KAUST_CS340_GraphProject", "data/WebKB/texas.content", "b56017ff6e0097218f238c6dafa5265e0bbe70c0cae39b3a5a4d862611d36b98"),
    "webkb/washington.cites": File("gaseln/KAUST_CS340_GraphProject", "data/WebKB/washington.cites", "7aa0e59b0dcba44f63fe2248671bb4c551e7322ecb512284732a08a968759223"),
    "webkb/washington.content": File("gaseln/KAUST_CS340_GraphProject", "data/WebKB/washington.content", "89a63171f394529849da1319b3d55426582c04dc9cdb196c29c5335931269e60"),
    "webkb/wisconsin.cites": File("gaseln/KAUST_CS340_GraphProject", "data/WebKB/wisconsin.cites", "f5b60f45a277d93f4e883d8845b4e81fda632818ba0fe8ab8d118d9d2a9e9c73"),
    "webkb/wisconsin.content": File("gaseln/KAUST_CS340_GraphProject", "data/WebKB/wisconsin.content", "bca4574c8f77db5bda3ad9fc734f67ea87b06c43e239b9bb77725ea58d0315d6"),
    "zencrowd/ZenCrowd_all.csv": File("orchidproject/active-crowd-toolkit", "Data/ZenCrowd_all.csv", "88dff5161ab4c13951ef7c211745eca8a602884f75be55085aec44beda005ca9"),
}
