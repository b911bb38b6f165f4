# A CPU head and GPU workers on AWS, for Ray's cluster launcher. See docs/cluster.md.
cluster_name: ecr
max_workers: 8
idle_timeout_minutes: 5

provider:
  type: aws
  region: us-east-1
  use_internal_ips: true  # Nodes have no public address, so launch from inside the VPC.
  cache_stopped_nodes: false

auth:
  ssh_user: ubuntu

docker:
  image: rayproject/ray:2.61.0-py311-gpu
  head_image: rayproject/ray:2.61.0-py311-cpu
  container_name: ray

head_node_type: head
available_node_types:
  head:
    resources: {CPU: 0}  # Keeps the model off the node that reads and writes.
    node_config:
      InstanceType: m6i.2xlarge
      BlockDeviceMappings: [{DeviceName: /dev/sda1, Ebs: {VolumeSize: 500}}]
  gpu:
    min_workers: 1
    max_workers: 8
    resources: {}
    node_config:
      InstanceType: g6.2xlarge
      BlockDeviceMappings: [{DeviceName: /dev/sda1, Ebs: {VolumeSize: 200}}]

# Made by `pip wheel --no-deps --wheel-dir dist .`
file_mounts:
  /tmp/ecr: dist

setup_commands:
  - pip install /tmp/ecr/ecr-*.whl
head_setup_commands:
  - ecr download

head_start_ray_commands:
  - ray stop
  - ray start --head --port=6379 --autoscaling-config=~/ray_bootstrap_config.yaml --disable-usage-stats
worker_start_ray_commands:
  - ray stop
  - ray start --address=$RAY_HEAD_IP:6379
