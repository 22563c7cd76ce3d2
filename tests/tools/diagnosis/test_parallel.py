"""The report is the same wherever the fits run."""

import joblib
from distributed import Client, LocalCluster, get_task_stream
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor

from overfit import diagnose

from .test_diagnose import plane

CASE = (make_pipeline(StandardScaler(), DecisionTreeRegressor(max_features=2)), *plane(80))


def test_two_processes_give_the_same_report():
    assert diagnose(*CASE, n_jobs=2).to_dict() == diagnose(*CASE).to_dict()


def test_a_dask_cluster_gives_the_same_report(tmp_path):
    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},  # its health pages, on any port
        local_directory=tmp_path,
    )
    with cluster, Client(cluster), joblib.parallel_config("dask"), get_task_stream() as stream:
        report = diagnose(*CASE)
    assert any("score" in str(task["key"]) for task in stream.data)
    assert report.to_dict() == diagnose(*CASE).to_dict()
